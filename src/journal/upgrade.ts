// All that knows an older format. Formats 1 and 2 have a "solver" for each variant and seed, and results as rows of
// JSON, of which some facts stand only in the detail. Release 0.1.0 wrote format 1 without seals, logs or scores.

import { createRequire } from "node:module";
import type { ZodType } from "zod";
import { asChoice, type Request } from "../core/options.ts";
import { NO_VARIANT, type Notes, type Result, type Task } from "../core/result.ts";
import { packResults } from "../core/result-columns.ts";
import { isSuccess, VERDICTS, type Verdict } from "../core/verdict.ts";
import { counted, shellLine } from "../core/words.ts";
import { asVariantSpec, type SolverSpec, type VariantSpec } from "../engine/protocol.ts";
import { ofResult } from "../engine/verdict-rules.ts";
import type { Entry, RunStart, Sample } from "../record/entries.ts";
import { RunRecord } from "../record/record.ts";

type OldSolver = SolverSpec & { seed?: number };
type OldStart = { format: number; run: RunStart & { plan: { solvers: OldSolver[] } } };
type OldNotes = Notes & { cpuMs?: number; peakKb?: number; unreadMetrics?: string[] };
type Figure = number | null;
type OldRow = [
  instance: number,
  solver: number,
  problem: string,
  n: Figure,
  bytes: Figure,
  modified: Figure,
  inBounds: boolean | null,
  verdict: Verdict,
  solveNs: Figure,
  checkNs: Figure,
  answered: boolean,
  notes: OldNotes | null,
];

type OldLine =
  | ({ type: "start" | "spare" } & OldStart)
  | Extract<Entry, { type: "instances" | "end" }>
  | { type: "results"; rows: OldRow[] }
  | { type: "epoch"; samples: [instance: number, solver: number, round: number, ns: number][]; yardstickMs: number }
  | { type: "remembers"; solver: number; gain: number };

const FIRST_RELEASE = "0.1.0";

function notesOf({ cpuMs, peakKb, unreadMetrics, ...notes }: OldNotes, problem: string, verdict: Verdict): Notes {
  const { detail = "" } = notes;
  if (unreadMetrics) notes.values = Object.fromEntries(unreadMetrics.map((name) => [name, { quote: "" }]));
  if (cpuMs !== undefined) notes.metrics = { ...notes.metrics, cpu_ms: cpuMs };
  if (peakKb !== undefined) notes.metrics = { ...notes.metrics, peak_kb: peakKb };
  if (verdict === "JE" && detail.startsWith("the oracle failed: ")) notes.blame = "oracle";
  if (verdict === "JE" && detail.startsWith("the regular expression")) notes.blame = "search";
  if (detail.startsWith("the verdict varies between repeats")) notes.varies = true;
  if (verdict === "AC" && problem === "painter" && detail.includes("changes nothing"))
    notes.objection = "a stroke that changes nothing";
  return notes;
}

/** Release 0.1.0 kept no choice with a program, so the request is searched for it. */
function withChoice(spec: SolverSpec, { solvers = [] }: Request): SolverSpec {
  if (spec.kind !== "program" || spec.choice) return spec;
  const choices = solvers.map(asChoice);
  const labelOf = (choice: (typeof choices)[number]): string =>
    choice.label ?? ("cmd" in choice ? choice.cmd.trim() : choice.solver.replace(/^.*\/|\.\w+$/g, ""));
  const { words, env, cwd } = spec.command;
  const cmd = shellLine([...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...words]);
  return { ...spec, choice: choices.find((own) => labelOf(own) === spec.label) ?? { cmd, cwd } };
}

export const LAST_FORMAT_IN_ROWS = 2;

/** Builds today's record from an invocation of format 1 or 2. */
export class OlderInvocation {
  readonly record: RunRecord;
  /** What each old index stands for. */
  readonly solvers: Omit<Task, "instance">[] = [];
  private readonly isFirstRelease: boolean;

  constructor(line: object) {
    const { format, run } = line as OldStart;
    const { solvers, ...plan } = run.plan;
    const variants: VariantSpec[] = [];
    for (const { seed, ...spec } of solvers) {
      if ((seed ?? 1) === 1) variants.push(asVariantSpec(withChoice(spec, run.request)));
      this.solvers.push({ variant: variants.length - 1, seed });
    }
    this.isFirstRelease = run.version === FIRST_RELEASE;
    const start = { ...run, format, plan: { ...plan, seeds: solvers.at(-1)?.seed } };
    // The first release dropped a checker's scores. To `--resume` that is another checker, so the answers are judged again.
    const judge = plan.checker ?? (plan.problem.kind === "module" && plan.problem.hasChecker && plan.problem);
    if (this.isFirstRelease && judge) judge.localStamp = FIRST_RELEASE;
    this.record = new RunRecord(start, variants);
  }

  apply(given: object): void {
    const { record, solvers } = this;
    const line = given as OldLine;
    if (line.type === "instances" || line.type === "end") record.apply(line);
    if (line.type === "results") record.apply({ type: "results", ...packResults(line.rows.map(this.resultOf)) });
    if (line.type === "remembers") record.apply({ ...line, variant: solvers[line.solver].variant });
    if (line.type !== "epoch") return;
    const samples = line.samples.map(
      ([instance, solver, round, ns]): Sample => [instance, solvers[solver].variant, round, ns, solvers[solver].seed],
    );
    record.apply({ type: "epoch", samples, probeMs: line.yardstickMs });
  }

  private readonly resultOf = (row: OldRow): Result => {
    const [instance, solver, problem, n, bytes, modified, inBounds, verdict, solveNs, checkNs, answered, notes] = row;
    const { variant, seed } = this.solvers[solver] ?? { variant: NO_VARIANT };
    const upgraded = notes ? notesOf(notes, problem, verdict) : undefined;
    const mayHavePrinted = this.isFirstRelease && (this.record.variants[variant]?.kind ?? "builtin") !== "builtin";
    const gaveUp = isSuccess(verdict) && notes?.result ? ofResult(notes.result, undefined) : undefined;
    return {
      ...{ instance, variant, seed, problem, answered },
      verdict: gaveUp?.verdict ?? verdict,
      n: n ?? undefined,
      bytes: bytes ?? undefined,
      modified: modified ?? undefined,
      inBounds: inBounds ?? undefined,
      solveMs: solveNs === null ? undefined : solveNs / 1e6,
      checkMs: checkNs === null ? undefined : checkNs / 1e6,
      notes: mayHavePrinted ? { ...upgraded, logged: false } : upgraded,
    };
  };
}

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
  const notes = z.object({ detail: text.optional(), picture: picture.optional() }).nullable();
  const facts = [index, z.int().min(-1), text, figure, figure, figure, z.boolean().nullable()] as const;
  const row = z.tuple([...facts, z.enum(VERDICTS), figure, figure, z.boolean(), notes]);
  const entry = (type: string, shape: object) => z.strictObject({ type: z.literal(type), ...shape });
  return z.discriminatedUnion("type", [
    entry("start", { format: index, run }),
    entry("instances", { first: index, paths: z.array(text) }),
    entry("results", { rows: z.array(row) }),
    entry("epoch", { samples: z.array(z.tuple([index, index, index, amount])), yardstickMs: figure }),
    entry("end", {
      ...{ finished: z.boolean(), wallMs: z.number(), otherProblems: passedOver, workers: z.array(machine) },
      warnings: z.array(text).optional(),
    }),
  ]);
}

let schema: ZodType | undefined;

/** More was never written. */
const MOST_TASKS = 2 ** 28;

/** All that can be asked of a line without a seal. `invocation` is the one in which it stands. */
function makesSense(value: unknown, invocation: OlderInvocation | undefined): value is OldLine {
  schema ??= entrySchema();
  if (!schema.safeParse(value).success) return false;
  const line = value as OldLine;
  if (line.type === "start") return line.run.instances * (line.run.plan.solvers.length + 1) <= MOST_TASKS;
  if (!invocation) return true;
  const { instances } = invocation.record.start;
  const isTask = ([instance, solver]: [number, number, ...unknown[]]): boolean =>
    instance < instances && solver < invocation.solvers.length;
  if (line.type === "instances") return line.first + line.paths.length <= instances;
  return line.type === "results" ? line.rows.every(isTask) : line.type !== "epoch" || line.samples.every(isTask);
}

/** Without seals, a line that is gone shows only in the tasks that lack a result. */
function noteMissingResults(record: RunRecord): void {
  if (!record.end?.finished) return;
  const settled = record.instances.filter((_, instance) => record.isSettled(instance)).length;
  const missing = record.instanceCount - settled - record.end.otherProblems.count;
  if (missing > 0) record.damage ??= `results of ${counted(missing, "instance")} are lost`;
}

/** Takes the lines that have no whole seal. Those that release 0.1.0 did not write are broken. */
export class UnsealedLines {
  /** Whether there are lines of an invocation whose start is lost. */
  lacksLastStart = false;
  firstBroken: number | undefined;
  private readonly invocations: OlderInvocation[] = [];

  add(line: unknown, place: number): void {
    const current = this.invocations.at(-1);
    if (!makesSense(line, current)) this.firstBroken ??= place;
    else if (line.type === "start") {
      // After a kill, an invocation began below a line that was cut short.
      [this.firstBroken, this.lacksLastStart] = [undefined, false];
      this.invocations.push(new OlderInvocation(line));
    } else {
      const beginsAgain = line.type === "instances" && current?.record.instances[line.first] !== undefined;
      this.lacksLastStart ||= beginsAgain || current?.record.end !== undefined;
      if (!current || this.lacksLastStart) this.firstBroken ??= place;
      else if (this.firstBroken !== undefined) current.record.damage ??= `line ${this.firstBroken} cannot be read`;
      if (!this.lacksLastStart) current?.apply(line);
    }
  }

  finish(hasResults: boolean): RunRecord[] {
    const records = this.invocations.map(({ record }) => record);
    if (hasResults) records.forEach(noteMissingResults);
    return records;
  }
}
