// The messages that travel through Redis: a coordinator's orders, and the workers' replies and announcements. Both
// sides validate all that they receive, and a worker never receives code, a command or a path.

import { z } from "zod";
import { attempt } from "../../core/errors.ts";
import { isFileName } from "../../core/option-values.ts";
import type { Limits, ProgramSettings, TokenOptions } from "../../core/options.ts";
import type { Notes, RunNotes } from "../../core/result.ts";
import { READERS } from "../../core/result.ts";
import { isSuccess, LARGEST_PICTURE, RESOURCE_METRICS, VERDICTS } from "../../core/verdict.ts";
import type { ChunkSettings } from "../../engine/items.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
import type { PatternOverrides, Patterns, Scoring } from "../../engine/protocol.ts";
import { packedSchema } from "./packed.ts";

const index = z.int().nonnegative();
const amount = z.number().nonnegative();
const id = z.string().regex(/^[\da-f]{1,32}$/);
const name = z.string().max(10_000);

const sources = z.union([name, z.array(name)]);

const named = z.object({ label: name, fingerprint: name });

/** Makes the compiler insist on a schema for each key of the type. */
type SchemaShape<T> = { [Key in keyof T]-?: z.ZodType<T[Key]> };

const flag = z.boolean().optional();
const fileName = z.string().refine(isFileName, "must be a file's name, with no folder").optional();

const programSettingsSchema = z.strictObject({
  okExit: z.array(z.int().min(0).max(255)).max(256).optional(),
  privateDir: flag,
  inputFile: fileName,
  outputFile: fileName,
  graceMs: z.number().positive().optional(),
} satisfies SchemaShape<ProgramSettings>);

const limit = z.number().positive();

const limitsSchema = z.strictObject({
  timeoutMs: limit,
  cpuLimitMs: limit.optional(),
  memoryBytes: limit,
  outputBytes: limit,
} satisfies SchemaShape<Limits>);

const solverPatternsShape = {
  result: sources.optional(),
  metrics: z.record(name, sources).optional(),
} satisfies SchemaShape<PatternOverrides>;

const solverSchema = named.extend({
  builtin: z.boolean(),
  settings: programSettingsSchema.optional(),
  patterns: z.strictObject(solverPatternsShape).optional(),
  variantOf: name.optional(),
  params: z.record(name, name).optional(),
  /** Set in a worker's offer when the worker can also make other variants of this solver, from its `--space`. */
  isOpen: flag,
});

const judgeSchema = named.extend({ privateDir: flag, ignoresReference: flag });

/** What a run needs from a worker. A worker describes what it offers in the same form. */
const needsSchema = z.object({
  version: name,
  problem: z.object({ kind: z.enum(["builtin", "module", "generic"]), id: name.optional(), fingerprint: name }),
  checker: judgeSchema.optional(),
  interactor: judgeSchema.optional(),
  solvers: z.array(solverSchema).min(1),
  oracle: solverSchema.optional(),
  tokens: z
    .strictObject({
      tolerance: amount.optional(),
      ignoreCase: flag,
      matchLines: flag,
    } satisfies SchemaShape<TokenOptions>)
    .optional(),
  patterns: z
    .strictObject({ ...solverPatternsShape, size: name.optional() } satisfies SchemaShape<Patterns>)
    .optional(),
  scoring: z
    .strictObject({
      invalid: z.number().optional(),
      isCost: flag,
      metric: name.optional(),
    } satisfies SchemaShape<Scoring>)
    .optional(),
  decompress: flag,
  needed: z.enum(RESOURCE_METRICS).optional(),
});

export type Needs = z.infer<typeof needsSchema>;

/**
 * The part of a message that is enough to send an objection back. Every version must read it, so its keys are fixed.
 */
export const envelopeSchema = z.object({
  run: id,
  /** The value of the run's lease, which tells one invocation from another. */
  sitting: id,
  chunk: index,
});

const fileSchema = z.object({ size: amount.optional(), modified: z.number().optional(), refusal: name.optional() });

const settingsSchema = z.strictObject({
  timing: z.strictObject({ generation: name, lane: index }).optional(),
  try: z.enum(["first", "second"]).optional(),
  isShared: flag,
  digestsAll: flag,
  stopAtFault: flag,
  hasRivals: flag,
  timesOnce: flag,
  oracleFirst: flag,
} satisfies SchemaShape<ChunkSettings>);

const findingShape = {
  detail: z.string().optional(),
  picture: z
    .object({
      caption: name,
      rows: z.array(z.string().max(LARGEST_PICTURE)).max(LARGEST_PICTURE),
      marks: z.array(z.tuple([index, index])),
    })
    .optional(),
  metrics: z.record(name, z.number()).optional(),
  values: z.record(name, z.strictObject({ unit: name.optional(), quote: name.optional() })).optional(),
  blame: z.enum(["generator", "oracle", "search"]).optional(),
  objection: name.optional(),
};

const oracleFaultSchema = z
  .strictObject({ ...findingShape, verdict: z.enum(VERDICTS), detail: z.string() })
  .refine(({ verdict }) => !isSuccess(verdict));

/** A chunk, as it is sent to a worker. Items name their files by indexes into `files` and `contents`. */
export const orderSchema = envelopeSchema
  .extend({
    needs: needsSchema,
    /** For each of `needs.solvers`, its index among the run's variants. */
    variants: z.array(index),
    limits: limitsSchema,
    returnAnswers: z.boolean(),
    returnLogs: z.boolean(),
    settings: settingsSchema,
    files: z.array(fileSchema),
    contents: packedSchema,
    items: z
      .array(
        z.object({
          instance: index,
          file: index,
          name: fileName,
          reference: index.optional(),
          referenceName: fileName,
          companions: z.array(z.object({ name: fileName.unwrap(), file: index })).optional(),
          oracle: z.union([z.literal("answered"), oracleFaultSchema]).optional(),
          testGroup: name.optional(),
          variants: z.array(index).optional(),
          seed: z.int32().nonnegative().optional(),
          capMs: z.number().positive().optional(),
          process: z.enum(["fresh", "unseen", "warm"]).optional(),
          isLast: flag,
          calls: z.int().min(1).max(1000).optional(),
        }),
      )
      .min(1),
  })
  .refine(
    ({ items, files, contents, needs, variants }) =>
      files.length === contents.lengths.length &&
      variants.length === needs.solvers.length &&
      items.every(
        ({ file, reference = 0, companions = [], variants: itemVariants = [] }) =>
          Math.max(file, reference, ...companions.map((companion) => companion.file)) < files.length &&
          itemVariants.every((variant) => variants.includes(variant)),
      ),
    "an item points at a file or a solver that is not there",
  );

export type Order = z.infer<typeof orderSchema>;

const notesSchema = z.strictObject({
  ...findingShape,
  returned: z.record(name, z.number()).optional(),
  ownScore: z.literal(true).optional(),
  result: z.string().optional(),
  exitCode: z.int().optional(),
  packedBytes: amount.optional(),
  digest: index.optional(),
  referenceDigest: index.optional(),
  companionDigest: index.optional(),
  cores: index.optional(),
  capMs: amount.optional(),
  cutOff: z.literal(true).optional(),
  freshProcess: z.literal(true).optional(),
  keepsState: z.enum(VERDICTS).optional(),
  reference: z.enum(["ok", "bad"]).optional(),
  referenceStamp: name.optional(),
  oracleMs: amount.optional(),
  answerDigest: z.int().optional(),
  starved: z.literal(true).optional(),
  waitedMs: amount.optional(),
} satisfies SchemaShape<Omit<Notes, keyof RunNotes>>);

const machineSchema = z.object({ host: name, cpu: name, cores: index, memoryBytes: amount, os: name, node: name });

const replyBase = envelopeSchema.extend({ worker: id, machine: machineSchema });

const leftoversSchema = z.array(z.object({ position: index, variants: z.array(index).optional() }));

/** Each file is an anchor's index, a path from that anchor, and the file's state. read-sets.ts explains anchors. */
const filesReadSchema = z.array(z.tuple([index, z.string(), name]));

const doneSchema = replyBase
  .extend({
    outcome: z.literal("done"),
    results: z.object({
      cells: z.string(),
      problems: z.array(name).max(8),
      notes: z.array(z.tuple([index, notesSchema])),
    }),
    /** For each part of `contents`: its row in the results (for an oracle's answer, its instance), and its kind. */
    files: z.array(z.tuple([index, z.enum(["answer", "oracle", ...LOG_STREAMS])])),
    contents: packedSchema,
    oracleFaults: z.array(z.tuple([index, oracleFaultSchema])),
    planned: filesReadSchema,
    data: filesReadSchema.optional(),
    programs: z.array(z.object({ path: name, sha256: name.optional(), user: name })),
    reads: z.array(
      z.object({ reader: z.enum(READERS), rows: z.array(index), files: filesReadSchema, overwrites: z.boolean() }),
    ),
    /** The name of a file that two of the worker's tasks used at the same time. */
    clash: name.optional(),
    passedOver: z.array(index),
    rest: leftoversSchema,
    starved: leftoversSchema,
    busyMs: amount,
    probeMs: amount.optional(),
  })
  .refine(({ files, contents }) => files.length === contents.lengths.length, "a file belongs to no task");

export const replySchema = z.discriminatedUnion("outcome", [
  doneSchema,
  replyBase.extend({ outcome: z.enum(["mismatch", "failed"]), reason: z.string() }),
]);

export type Reply = z.infer<typeof replySchema>;
export type Done = z.infer<typeof doneSchema>;

/** Why a worker did not run a chunk. */
export type Objection = { outcome: "mismatch" | "failed"; reason: string };

/** Words an objection so that it can follow the worker's name. */
export const describeObjection = ({ outcome, reason }: Objection): string =>
  outcome === "failed" ? `failed: ${reason}` : reason;

export const announcementSchema = z.object({
  machine: machineSchema,
  jobs: z.int().min(1),
  offers: needsSchema,
  /** The error because of which the worker is shutting down. */
  fault: name.optional(),
});

export type Announcement = z.infer<typeof announcementSchema>;

/** Returns undefined for anything but a valid message. */
export function parseMessage<Message>(schema: z.ZodType<Message>, json: string): Message | undefined {
  return attempt(() => schema.parse(JSON.parse(json)));
}
