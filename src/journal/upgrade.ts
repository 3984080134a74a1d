// All that knows an older format. Formats 1 and 2 have a "solver" for each variant and seed, and results as rows of
// JSON, of which some facts stand only in the detail. Release 0.1.0 wrote format 1 without seals, logs or scores.
// Up to format 3 nothing was observed, and a part was known by a fingerprint of its command and the code that it named.

import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, resolve } from "node:path";
import type { ZodType } from "zod";
import { isWithin } from "../core/common-folder.ts";
import { digest, digestFile, stampOfFile } from "../core/digest.ts";
import { attempt } from "../core/errors.ts";
import { isFile, isSystemProgram } from "../core/files.ts";
import { without } from "../core/lists.ts";
import { asChoice, type Request } from "../core/options.ts";
import { NO_VARIANT, type Notes, type Result, type Task } from "../core/result.ts";
import { packResults } from "../core/result-columns.ts";
import { isSuccess, VERDICTS, type Verdict } from "../core/verdict.ts";
import { counted, shellLine } from "../core/words.ts";
import {
  asVariantSpec,
  type Fingerprinted,
  fileOf,
  hasCode,
  oracleOf,
  partsOf,
  type SolverSpec,
  solverOf,
  type VariantSpec,
} from "../engine/protocol.ts";
import { ofResult } from "../engine/verdict-rules.ts";
import type { Entry, RunStart, Sample } from "../record/entries.ts";
import { type FileVersion, rangesOf, sha256In, UNKNOWN } from "../record/file-table.ts";
import { RunRecord } from "../record/record.ts";
import { projectOf } from "./project.ts";

type OldSolver = SolverSpec & { seed?: number };
type OldStart = { format: number; run: RunStart & { plan: { solvers: OldSolver[] } } };
type OldNotes = Notes & {
  edited?: string;
  referenceMissing?: true;
  cpuMs?: number;
  peakKb?: number;
  unreadMetrics?: string[];
};
type OldPart = Fingerprinted & {
  /** Of the program on the PATH, or of the compiler with its flags. */
  localStamp?: string;
  namedFiles?: { path: string; digest: string; isOutput?: true }[];
};
type OldFiles = { sources?: { path: string; solver?: string }[]; sha256?: Record<string, string> };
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

const isUnobserved = ({ start }: RunRecord): boolean => start.format < 4;

/** The code that format 3 lists becomes the record's files. */
export function upgradeStart({ start, plan, variants, files }: RunRecord): void {
  const { sources = [], sha256 = {} } = start as OldFiles;
  const out = start.commandLine[start.commandLine.lastIndexOf("--out") + 1];
  plan.project = projectOf({ ...start.request, cwd: plan.cwd });
  if (start.commandLine.includes("--out")) start.folder ??= resolve(plan.cwd, out);
  const judge = [plan.checker, plan.problem, oracleOf(plan)].find(hasCode);
  for (const part of partsOf(plan, variants)) {
    const solver = variants.includes(part as VariantSpec) ? solverOf(part as VariantSpec) : undefined;
    const own = solver === undefined && part !== judge ? [] : sources.filter((source) => source.solver === solver);
    part.read = rangesOf(own.map(({ path }) => files.add(path, sha256[path] ?? UNKNOWN))) || undefined;
    part.sha256 = sha256[fileOf(part) ?? ""];
  }
}

/** What such a release said of results that it kept in spite of a doubt. */
export function noteOlderDoubts(record: RunRecord): void {
  const doubts = new Set(record.start.warnings);
  if (isUnobserved(record))
    record.results.forEachNoted(({ notes }) => {
      const { edited, referenceMissing } = notes as OldNotes;
      if (edited)
        doubts.add(
          `${edited} was edited during the run, so some results may be another version's; --resume redoes them`,
        );
      if (referenceMissing)
        doubts.add("the checker got no reference answer; if it reads one, its verdict means nothing");
    });
  record.start.warnings = [...doubts];
}

type Part = ReturnType<typeof partsOf>[number];

/** The fingerprints that such a release may have given the part today. One of its files may bring in the `others`. */
function olderFingerprints(part: Part, named: string[], others: string[]): string[] {
  return ["", ...named].flatMap((importer) => {
    const ofFile = (path: string): string =>
      digest(digestFile(path), ...(path === importer ? without(others, [path]).map(digestFile).sort() : []));
    const { source } = part;
    if (!("command" in part)) return ofFile(`${source}`) + ("member" in part && part.member ? `:${part.member}` : "");
    const { words, env, cwd } = part.command;
    const ofOperands = (operands: string[]): string[] => [
      ...operands.map((word) => (isFile(resolve(cwd, word)) ? ofFile(resolve(cwd, word)) : word)),
      ...codeInside(operands, cwd).map(ofFile),
    ];
    if (source === undefined || source === words[0])
      return digest(JSON.stringify(env), source ? ofFile(source) : basename(words[0]), ...ofOperands(words.slice(1)));
    const built = digest(ofFile(source));
    return [built, ...words.map((_, last) => digest(built, JSON.stringify(env), ...ofOperands(words.slice(last + 1))))];
  });
}

function codeInside(operands: string[], cwd: string): string[] {
  const isCode = (path: string): boolean =>
    /\.([cm]?[jt]s|[jt]sx|rs|[ch](c|h|pp|xx)?|py3?|sh|bash|rb|pl|jar|class|wasm)$/.test(path) ||
    (statSync(path).mode & 0o111) !== 0;
  const line = operands.join(" ");
  const modules = [...line.matchAll(/-m\s+([\w.]+)/g)].map(([, name]) => name.replaceAll(".", "/"));
  const names = [
    ...(line.match(/[\w./+-]+/g) ?? []),
    ...modules.flatMap((name) => [`${name}.py`, `${name}/__main__.py`]),
  ];
  const paths = names.map((name) => resolve(cwd, name));
  return [...new Set(paths)].filter((path) => isFile(path) && isCode(path) && !isSystemProgram(path));
}

/** The files on which the old part is known to rest, and whether today's is made of the same. */
function evidenceOf(old: Part & OldPart, now: Part, lists: string[][]): { paths: string[]; holds: boolean } {
  const { words = [], cwd = "" } = "command" in now ? now.command : {};
  const operands = [...words.slice(1).map((word) => resolve(cwd, word)), ...codeInside(words.slice(1), cwd)];
  const named = [...new Set([now.source ?? [], operands].flat())].filter(isFile);
  const inWords = (old.namedFiles ?? []).filter(({ isOutput }) => !isOutput);
  const tool = now.compiler ?? words.slice(0, words.indexOf(`${now.source}`));
  const stampOf = (path = ""): string => digest(path, stampOfFile(path));
  const isSameTool = [undefined, stampOf(words[0]), digest(stampOf(tool[0]), ...tool)].includes(old.localStamp);
  const isSameCode = (others: string[]): boolean =>
    attempt(() => olderFingerprints(now, named, others).includes(old.fingerprint)) === true;
  const others = old.fingerprint === now.fingerprint ? [] : [[], ...lists].find(isSameCode);
  const isSameData = inWords.every(
    (file) => named.includes(file.path) || attempt(() => digest(digestFile(file.path))) === file.digest,
  );
  const paths = [...named, ...(others ?? lists.flat()), ...inWords.map(({ path }) => path)];
  return { paths, holds: others !== undefined && isSameTool && isSameData };
}

/** What today's parts have read, and a way to the state of any file. */
interface Today extends Pick<RunRecord, "plan" | "variants" | "files"> {
  stateOf(path: string): string;
  isAssumed(path: string): boolean;
}

function listsOfImports(
  old: Part,
  record: RunRecord,
  now: Part,
  { files, plan }: Pick<Today, "files" | "plan">,
): string[][] {
  const read = files
    .versionsIn(now.read)
    .flatMap(([path, state]) => (sha256In(state) && isWithin(plan.project, path) ? path : []));
  const isImport = (path: string): boolean => !/\/node_modules\/|\/(package|[jt]sconfig)[^/]*\.json$/.test(path);
  return [record.files.versionsIn(old.read).map(([path]) => path), read.filter(isImport)];
}

/**
 * Before `--resume`. A part whose fingerprint still holds, or one of whose files the user vouches for, is taken to have
 * read those files as they are now. Any other keeps its fingerprint, which is then unlike today's command.
 */
export function vouchForOlder(record: RunRecord, today: Today): void {
  if (!isUnobserved(record)) return;
  const { plan, variants, files } = record;
  const setOf = (versions: FileVersion[]): string => {
    const first = files.files.length;
    files.apply({ first, files: versions, programs: [], outputs: [] });
    return rangesOf(versions.map((_, at) => first + at));
  };
  const byKey = new Map(today.variants.map((spec) => [spec.key, spec]));
  const pairs: [Part?, Part?][] = [
    [plan.problem, today.plan.problem],
    [plan.checker, today.plan.checker],
    [oracleOf(plan), oracleOf(today.plan)],
    ...variants.map((spec): [Part, Part?] => [spec, byKey.get(spec.key)]),
  ];
  for (const [old, now] of pairs) {
    if (!old || !now || !hasCode(now) || old.asked !== undefined) continue;
    const { paths, holds } = evidenceOf(old, now, listsOfImports(old, record, now, today));
    const [was, is] = [old, now].map((part) => ("revision" in part ? part.revision?.commit : undefined));
    if (was !== is || !(was || holds || paths.some(today.isAssumed))) continue;
    old.asked = now.asked;
    old.read = setOf([
      ...today.files.versionsIn(now.read),
      ...paths.map((path): FileVersion => [path, today.stateOf(path)]),
    ]);
  }
  record.results.forEachNoted(({ notes }) => {
    const { edited, referenceMissing } = notes as OldNotes;
    const doubted =
      edited ?? (referenceMissing && !today.plan.checker?.ignoresReference && plan.checker?.command.words[0]);
    if (doubted && !today.isAssumed(doubted))
      notes.read = { [edited ? "solver" : "checker"]: setOf([[doubted, UNKNOWN]]) };
    Object.assign(notes, { edited: undefined, referenceMissing: undefined });
  });
}

/** Before two runs are compared. The older one's checker gets the newer one's fingerprint, where the files show them equal. */
export function matchOlderJudge(records: RunRecord[], stateOf: Today["stateOf"]): void {
  const [older, newer] = [records.find(isUnobserved), records.find((record) => !isUnobserved(record))];
  for (const key of ["checker", "problem"] as const) {
    const [old, now] = [older?.plan[key], newer?.plan[key]];
    if (!older || !newer || !old || !now || !hasCode(now)) continue;
    const { paths, holds } = evidenceOf({ ...old, localStamp: undefined }, now, listsOfImports(old, older, now, newer));
    if (holds && paths.every((path) => (newer.files.stateOf(path) ?? stateOf(path)) === stateOf(path)))
      old.fingerprint = now.fingerprint;
  }
}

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
    if (this.isFirstRelease && judge) (judge as OldPart).localStamp = FIRST_RELEASE;
    this.record = new RunRecord(start, variants);
    upgradeStart(this.record);
  }

  apply(given: object): void {
    const { record, solvers } = this;
    const line = given as OldLine;
    if (line.type === "instances" || line.type === "end") record.apply(line);
    if (line.type === "results")
      record.apply({ type: "results", ...record.withoutOrphans(packResults(line.rows.map(this.resultOf))) });
    if (line.type === "remembers") record.apply({ type: "remembers", variant: solvers[line.solver].variant });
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
