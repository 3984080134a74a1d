// Release 0.1.0 wrote lines without a seal. All that can be asked of such a line is that it makes sense.
import { createRequire } from "node:module";
import type { ZodType } from "zod";
import { VERDICTS } from "../core/verdict.ts";
import type { Entry, RunStart } from "./format.ts";

/** More would not fit in the table of results. */
const MOST_TASKS = 2 ** 28;

function entrySchema(): ZodType {
  const { z } = createRequire(import.meta.url)("zod") as typeof import("zod");
  const [text, amount, index] = [z.string(), z.number().nonnegative(), z.int().nonnegative()];
  const figure = z.number().nullable();
  const passedOver = z.object({ count: index, examples: z.array(text) });
  const machine = z.object({ host: text, cpu: text, cores: index, memoryBytes: amount, os: text, node: text });
  const named = { label: text, fingerprint: text };
  const command = z.object({ words: z.array(text), env: z.record(text, text), cwd: text });
  const choice = z.union([text, z.object({ solver: text }), z.object({ cmd: text })]);
  const plan = z.object({
    cwd: text,
    problem: z.object({ kind: z.enum(["builtin", "module", "generic"]), id: text.optional(), fingerprint: text }),
    checker: z.object({ protocol: text, fingerprint: text, command }).optional(),
    solvers: z.array(
      z.union([
        z.object({ ...named, kind: z.literal("builtin"), problem: text, name: text }),
        z.object({ ...named, kind: z.literal("module"), path: text }),
        z.object({ ...named, kind: z.literal("program"), command }),
      ]),
    ),
    limits: z.object({ timeoutMs: amount, memoryBytes: amount, outputBytes: amount }),
  });
  const run = z.object({
    ...{ version: text, startedAt: z.iso.datetime(), machine, plan, instances: index, answersRoot: text, passedOver },
    command: z.enum(["run", "bench"]),
    commandLine: z.array(text),
    request: z.object({ cwd: text, paths: z.array(text).optional(), solvers: z.array(choice).optional() }),
    resumed: z.object({ reused: index, redone: z.record(text, index) }).optional(),
    warnings: z.array(text),
  });
  const picture = z.object({ caption: text, rows: z.array(text), marks: z.array(z.tuple([index, index])) });
  const extras = z.object({ detail: text.optional(), picture: picture.optional() }).nullable();
  const facts = [index, z.int().min(-1), text, figure, figure, figure, z.boolean().nullable()] as const;
  const row = z.tuple([...facts, z.enum(VERDICTS), figure, figure, z.boolean(), extras]);
  const entry = (type: string, shape: object) => z.strictObject({ type: z.literal(type), ...shape });
  return z.discriminatedUnion("type", [
    entry("start", { format: index, run }),
    entry("spare", { format: index, run }),
    entry("instances", { first: index, paths: z.array(text) }),
    entry("results", { rows: z.array(row) }),
    entry("epoch", { samples: z.array(z.tuple([index, index, index, amount])), yardstickMs: figure }),
    entry("remembers", { solver: index, gain: amount }),
    entry("end", {
      ...{ finished: z.boolean(), wallMs: z.number(), otherProblems: passedOver, workers: z.array(machine) },
      warnings: z.array(text).optional(),
    }),
  ]);
}

let schema: ZodType | undefined;

/** `start` is that of the invocation in which the entry stands. */
export function makesSense(value: unknown, start: RunStart | undefined): value is Entry {
  schema ??= entrySchema();
  if (!schema.safeParse(value).success) return false;
  const entry = value as Entry;
  if (entry.type === "start") return entry.run.instances * (entry.run.plan.solvers.length + 1) <= MOST_TASKS;
  if (!start) return true;
  const isTask = ([instance, solver]: [number, number, ...unknown[]]): boolean =>
    instance < start.instances && solver < start.plan.solvers.length;
  if (entry.type === "instances") return entry.first + entry.paths.length <= start.instances;
  if (entry.type === "remembers") return isTask([0, entry.solver]);
  return entry.type === "results" ? entry.rows.every(isTask) : entry.type !== "epoch" || entry.samples.every(isTask);
}
