// The only file that knows the journal's older formats.
//
// Formats 1 and 2 have a "solver" for each variant and seed, and store results as rows of JSON, with some facts only in
// the text of the detail. Release 0.1.0 wrote format 1 without seals, logs or scores. Up to format 3 no reads were
// observed, and a part was identified by a fingerprint of its command and of the code that the command named.

import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, resolve } from "node:path";
import type { ZodType } from "zod";
import { digest, digestFile, sizeAndTimeStamp } from "../core/digest.ts";
import { attempt } from "../core/errors.ts";
import { isFile, isSystemProgram } from "../core/files.ts";
import { without } from "../core/lists.ts";
import { asChoice, type Request } from "../core/options.ts";
import { isWithin } from "../core/paths.ts";
import { NO_VARIANT, type Notes, type Result, type Task } from "../core/result.ts";
import { packResults } from "../core/result-columns.ts";
import { isSuccess, VERDICTS, type Verdict } from "../core/verdict.ts";
import { counted, shellLine } from "../core/words.ts";
import {
  asVariantSpec,
  baseSolverLabel,
  type Fingerprinted,
  hasCode,
  listCodeParts,
  oracleSpec,
  partEntryFile,
  type SolverSpec,
  type VariantSpec,
} from "../engine/protocol.ts";
import { resultPatternFinding } from "../engine/verdict-rules.ts";
import type { Entry, RunStart, Sample } from "../record/entries.ts";
import { encodeRanges, type FileVersion, sha256FromState, UNKNOWN_STATE } from "../record/file-table.ts";
import { RunRecord } from "../record/record.ts";
import { findProjectFolder } from "./project.ts";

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
  /** The stamp of the program on the PATH, or of the compiler with its flags. */
  localStamp?: string;
  namedFiles?: { path: string; digest: string; isOutput?: true }[];
};
type OldFiles = { sources?: { path: string; solver?: string }[]; sha256?: Record<string, string> };
type NullableNumber = number | null;
type OldRow = [
  instance: number,
  solver: number,
  problem: string,
  n: NullableNumber,
  bytes: NullableNumber,
  modified: NullableNumber,
  inBounds: boolean | null,
  verdict: Verdict,
  solveNs: NullableNumber,
  checkNs: NullableNumber,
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

/** Moves old fields to their present places, and recovers the facts that only the detail's text recorded. */
function upgradeNotes({ cpuMs, peakKb, unreadMetrics, ...notes }: OldNotes, problem: string, verdict: Verdict): Notes {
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

/** Release 0.1.0 stored no `choice` with a program, so this finds the program's choice in the request. */
function withChoice(spec: SolverSpec, { solvers = [] }: Request): SolverSpec {
  if (spec.kind !== "program" || spec.choice) return spec;
  const choices = solvers.map(asChoice);
  const choiceLabel = (choice: (typeof choices)[number]): string =>
    choice.label ?? ("cmd" in choice ? choice.cmd.trim() : choice.solver.replace(/^.*\/|\.\w+$/g, ""));
  const { words, env, cwd } = spec.command;
  const cmd = shellLine([...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...words]);
  return { ...spec, choice: choices.find((choice) => choiceLabel(choice) === spec.label) ?? { cmd, cwd } };
}

export const LAST_ROW_FORMAT = 2;

const isUnobserved = ({ start }: RunRecord): boolean => start.format < 4;

/** Adds what a start line of format 3 or earlier lacks. The source files that it lists become the parts' read sets. */
export function upgradeStart({ start, plan, variants, files }: RunRecord): void {
  const { sources = [], sha256 = {} } = start as OldFiles;
  const out = start.commandLine[start.commandLine.lastIndexOf("--out") + 1];
  plan.project = findProjectFolder({ ...start.request, cwd: plan.cwd });
  if (start.commandLine.includes("--out")) start.folder ??= resolve(plan.cwd, out);
  const judge = [plan.checker, plan.problem, oracleSpec(plan)].find(hasCode);
  for (const part of listCodeParts(plan, variants)) {
    const solver = variants.includes(part as VariantSpec) ? baseSolverLabel(part as VariantSpec) : undefined;
    const partSources =
      solver === undefined && part !== judge ? [] : sources.filter((source) => source.solver === solver);
    part.read =
      encodeRanges(partSources.map(({ path }) => files.add(path, sha256[path] ?? UNKNOWN_STATE))) || undefined;
    part.sha256 = sha256[partEntryFile(part) ?? ""];
  }
}

/** Adds the warnings that releases up to format 3 gave about doubtful results which they kept. */
export function addOlderWarnings(record: RunRecord): void {
  const doubts = new Set(record.start.warnings);
  if (isUnobserved(record))
    record.results.forEachWithNotes(({ notes }) => {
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

type Part = ReturnType<typeof listCodeParts>[number];

/**
 * The fingerprints that a release up to format 3 might compute for the part's present files. Any one of the `named`
 * files may be the file that imports the `imports`.
 */
function olderFingerprints(part: Part, named: string[], imports: string[]): string[] {
  return ["", ...named].flatMap((importer) => {
    const fileFingerprint = (path: string): string =>
      digest(digestFile(path), ...(path === importer ? without(imports, [path]).map(digestFile).sort() : []));
    const { source } = part;
    if (!("command" in part))
      return fileFingerprint(`${source}`) + ("member" in part && part.member ? `:${part.member}` : "");
    const { words, env, cwd } = part.command;
    const operandFingerprints = (operands: string[]): string[] => [
      ...operands.map((word) => (isFile(resolve(cwd, word)) ? fileFingerprint(resolve(cwd, word)) : word)),
      ...findCodeFiles(operands, cwd).map(fileFingerprint),
    ];
    if (source === undefined || source === words[0])
      return digest(
        JSON.stringify(env),
        source ? fileFingerprint(source) : basename(words[0]),
        ...operandFingerprints(words.slice(1)),
      );
    const built = digest(fileFingerprint(source));
    return [
      built,
      ...words.map((_, last) => digest(built, JSON.stringify(env), ...operandFingerprints(words.slice(last + 1)))),
    ];
  });
}

/** The code files that are mentioned anywhere within the operands, as in a shell line or after Python's `-m`. */
function findCodeFiles(operands: string[], cwd: string): string[] {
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

/** Returns the files that the old part is known to depend on, and whether the current part has the same contents. */
function comparePart(
  old: Part & OldPart,
  current: Part,
  importLists: string[][],
): { paths: string[]; isSame: boolean } {
  const { words = [], cwd = "" } = "command" in current ? current.command : {};
  const operands = [...words.slice(1).map((word) => resolve(cwd, word)), ...findCodeFiles(words.slice(1), cwd)];
  const named = [...new Set([current.source ?? [], operands].flat())].filter(isFile);
  const namedInputs = (old.namedFiles ?? []).filter(({ isOutput }) => !isOutput);
  const tool = current.compiler ?? words.slice(0, words.indexOf(`${current.source}`));
  const toolStamp = (path = ""): string => digest(path, sizeAndTimeStamp(path));
  const isSameTool = [undefined, toolStamp(words[0]), digest(toolStamp(tool[0]), ...tool)].includes(old.localStamp);
  const isSameCode = (imports: string[]): boolean =>
    attempt(() => olderFingerprints(current, named, imports).includes(old.fingerprint)) === true;
  const matchingImports = old.fingerprint === current.fingerprint ? [] : [[], ...importLists].find(isSameCode);
  const isSameData = namedInputs.every(
    (file) => named.includes(file.path) || attempt(() => digest(digestFile(file.path))) === file.digest,
  );
  const paths = [...named, ...(matchingImports ?? importLists.flat()), ...namedInputs.map(({ path }) => path)];
  return { paths, isSame: matchingImports !== undefined && isSameTool && isSameData };
}

/** The new invocation's parts with the files that they read, and a way to get the state of any file. */
interface Today extends Pick<RunRecord, "plan" | "variants" | "files"> {
  stateOf(path: string): string;
  isAssumed(path: string): boolean;
}

/** Two guesses at the imports that an old fingerprint covered: those that the record lists, and those read today. */
function guessImports(
  old: Part,
  record: RunRecord,
  current: Part,
  { files, plan }: Pick<Today, "files" | "plan">,
): string[][] {
  const read = files
    .versionsIn(current.read)
    .flatMap(([path, state]) => (sha256FromState(state) && isWithin(plan.project, path) ? path : []));
  const isImport = (path: string): boolean => !/\/node_modules\/|\/(package|[jt]sconfig)[^/]*\.json$/.test(path);
  return [record.files.versionsIn(old.read).map(([path]) => path), read.filter(isImport)];
}

/**
 * Prepares a record of format 3 or earlier for `--resume`. If a part's fingerprint still matches, or `--assume-same`
 * covers one of its files, the part is taken to have read its files as they are today. Any other part keeps only its
 * fingerprint, which differs from today's command, so its results are redone.
 */
export function prepareOlderForResume(record: RunRecord, today: Today): void {
  if (!isUnobserved(record)) return;
  const { plan, variants, files } = record;
  const addReadSet = (versions: FileVersion[]): string => {
    const first = files.files.length;
    files.apply({ first, files: versions, programs: [], outputs: [] });
    return encodeRanges(versions.map((_, at) => first + at));
  };
  const byKey = new Map(today.variants.map((spec) => [spec.key, spec]));
  const pairs: [Part?, Part?][] = [
    [plan.problem, today.plan.problem],
    [plan.checker, today.plan.checker],
    [oracleSpec(plan), oracleSpec(today.plan)],
    ...variants.map((spec): [Part, Part?] => [spec, byKey.get(spec.key)]),
  ];
  for (const [old, current] of pairs) {
    if (!old || !current || !hasCode(current) || old.asked !== undefined) continue;
    const { paths, isSame } = comparePart(old, current, guessImports(old, record, current, today));
    const [oldCommit, newCommit] = [old, current].map((part) =>
      "revision" in part ? part.revision?.commit : undefined,
    );
    if (oldCommit !== newCommit || !(oldCommit || isSame || paths.some(today.isAssumed))) continue;
    old.asked = current.asked;
    old.read = addReadSet([
      ...today.files.versionsIn(current.read),
      ...paths.map((path): FileVersion => [path, today.stateOf(path)]),
    ]);
  }
  record.results.forEachWithNotes(({ notes }) => {
    const { edited, referenceMissing } = notes as OldNotes;
    const doubted =
      edited ?? (referenceMissing && !today.plan.checker?.ignoresReference && plan.checker?.command.words[0]);
    if (doubted && !today.isAssumed(doubted))
      notes.read = { [edited ? "solver" : "checker"]: addReadSet([[doubted, UNKNOWN_STATE]]) };
    Object.assign(notes, { edited: undefined, referenceMissing: undefined });
  });
}

/**
 * Call this before comparing a run of format 3 or earlier with a newer run. Where the files show that both had the same
 * checker or problem, the older run gets the newer run's fingerprint for it.
 */
export function matchOlderChecker(records: RunRecord[], stateOf: Today["stateOf"]): void {
  const [older, newer] = [records.find(isUnobserved), records.find((record) => !isUnobserved(record))];
  for (const key of ["checker", "problem"] as const) {
    const [old, current] = [older?.plan[key], newer?.plan[key]];
    if (!older || !newer || !old || !current || !hasCode(current)) continue;
    const { paths, isSame } = comparePart(
      { ...old, localStamp: undefined },
      current,
      guessImports(old, older, current, newer),
    );
    if (isSame && paths.every((path) => (newer.files.recordedState(path) ?? stateOf(path)) === stateOf(path)))
      old.fingerprint = current.fingerprint;
  }
}

/** Builds a record in the present form from an invocation of format 1 or 2. */
export class OlderInvocation {
  readonly record: RunRecord;
  /** The variant and seed that each old solver index stands for. */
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
    // Release 0.1.0 dropped scores. This stamp makes `--resume` see a changed checker, and judge the answers again.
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
      record.apply({ type: "results", ...record.withoutOrphans(packResults(line.rows.map(this.upgradeRow))) });
    if (line.type === "remembers") record.apply({ type: "remembers", variant: solvers[line.solver].variant });
    if (line.type !== "epoch") return;
    const samples = line.samples.map(
      ([instance, solver, round, ns]): Sample => [instance, solvers[solver].variant, round, ns, solvers[solver].seed],
    );
    record.apply({ type: "epoch", samples, probeMs: line.yardstickMs });
  }

  private readonly upgradeRow = (row: OldRow): Result => {
    const [instance, solver, problem, n, bytes, modified, inBounds, verdict, solveNs, checkNs, answered, notes] = row;
    const { variant, seed } = this.solvers[solver] ?? { variant: NO_VARIANT };
    const upgraded = notes ? upgradeNotes(notes, problem, verdict) : undefined;
    const mayHavePrinted = this.isFirstRelease && (this.record.variants[variant]?.kind ?? "builtin") !== "builtin";
    const gaveUp = isSuccess(verdict) && notes?.result ? resultPatternFinding(notes.result, undefined) : undefined;
    return {
      instance,
      variant,
      seed,
      problem,
      answered,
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

/** The schema of the lines that release 0.1.0 wrote. zod is loaded here, since few journals need it. */
function entrySchema(): ZodType {
  const { z } = createRequire(import.meta.url)("zod") as typeof import("zod");
  const [text, amount, index] = [z.string(), z.number().nonnegative(), z.int().nonnegative()];
  const nullableNumber = z.number().nullable();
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
    version: text,
    startedAt: z.iso.datetime(),
    machine,
    plan,
    instances: index,
    answersRoot: text,
    passedOver,
    command: z.enum(["run", "bench"]),
    commandLine: z.array(text),
    request: z.object({ cwd: text, paths: z.array(text).optional(), solvers: z.array(choice).optional() }),
    resumed: z.object({ reused: index, redone: z.record(text, index) }).optional(),
    warnings: z.array(text),
  });
  const picture = z.object({ caption: text, rows: z.array(text), marks: z.array(z.tuple([index, index])) });
  const notes = z.object({ detail: text.optional(), picture: picture.optional() }).nullable();
  const facts = [
    index,
    z.int().min(-1),
    text,
    nullableNumber,
    nullableNumber,
    nullableNumber,
    z.boolean().nullable(),
  ] as const;
  const row = z.tuple([...facts, z.enum(VERDICTS), nullableNumber, nullableNumber, z.boolean(), notes]);
  const entry = (type: string, shape: object) => z.strictObject({ type: z.literal(type), ...shape });
  return z.discriminatedUnion("type", [
    entry("start", { format: index, run }),
    entry("instances", { first: index, paths: z.array(text) }),
    entry("results", { rows: z.array(row) }),
    entry("epoch", { samples: z.array(z.tuple([index, index, index, amount])), yardstickMs: nullableNumber }),
    entry("end", {
      finished: z.boolean(),
      wallMs: z.number(),
      otherProblems: passedOver,
      workers: z.array(machine),
      warnings: z.array(text).optional(),
    }),
  ]);
}

let schema: ZodType | undefined;

/** No real journal has more tasks, so a higher count means damage. */
const MAX_TASKS = 2 ** 28;

/** Checks a line without a seal as far as possible: its shape, and its indexes against the invocation that it is in. */
function isPlausible(value: unknown, invocation: OlderInvocation | undefined): value is OldLine {
  schema ??= entrySchema();
  if (!schema.safeParse(value).success) return false;
  const line = value as OldLine;
  if (line.type === "start") return line.run.instances * (line.run.plan.solvers.length + 1) <= MAX_TASKS;
  if (!invocation) return true;
  const { instances } = invocation.record.start;
  const isTask = ([instance, solver]: [number, number, ...unknown[]]): boolean =>
    instance < instances && solver < invocation.solvers.length;
  if (line.type === "instances") return line.first + line.paths.length <= instances;
  return line.type === "results" ? line.rows.every(isTask) : line.type !== "epoch" || line.samples.every(isTask);
}

/** Without seals, a lost line shows only in that a finished run has tasks without a result. */
function noteMissingResults(record: RunRecord): void {
  if (!record.end?.finished) return;
  const settled = record.instances.filter((_, instance) => record.hasAllResults(instance)).length;
  const missing = record.instanceCount - settled - record.end.otherProblems.count;
  if (missing > 0) record.damage ??= `results of ${counted(missing, "instance")} are lost`;
}

/** Collects the lines that have no intact seal. Any such line that release 0.1.0 did not write counts as broken. */
export class UnsealedLines {
  /** Whether there are lines of an invocation whose start is lost. */
  lacksLastStart = false;
  /** The line number of the first line that cannot be read. */
  firstBroken: number | undefined;
  private readonly invocations: OlderInvocation[] = [];

  add(line: unknown, lineNumber: number): void {
    const current = this.invocations.at(-1);
    if (!isPlausible(line, current)) this.firstBroken ??= lineNumber;
    else if (line.type === "start") {
      // A broken line before a start is harmless: a kill cut it short, and the next invocation began below it.
      this.firstBroken = undefined;
      this.lacksLastStart = false;
      this.invocations.push(new OlderInvocation(line));
    } else {
      const beginsAgain = line.type === "instances" && current?.record.instances[line.first] !== undefined;
      this.lacksLastStart ||= beginsAgain || current?.record.end !== undefined;
      if (!current || this.lacksLastStart) this.firstBroken ??= lineNumber;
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
