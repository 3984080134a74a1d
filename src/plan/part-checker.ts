// Tells whether runs can be parts of one run: whether they had the same settings and the same code.
// The system's files may differ, since the parts may come from different machines.

import { isAbsolute, relative } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import { isUsersFile, isWithin, mentionsCopy, originalPath } from "../core/paths.ts";
import { formatDuration, formatSize } from "../core/units.ts";
import { shortened } from "../core/words.ts";
import {
  areTimedOnce,
  baseSolverLabel,
  type Command,
  type Fingerprinted,
  listSeeds,
  oracleSpec,
  partEntryFile,
  programDigest,
  type Revision,
} from "../engine/protocol.ts";
import { MISSING_STATE, sha256FromState } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/** What all parts must agree in, each with the words for it. */
const SETTINGS: Record<string, (record: RunRecord) => unknown> = {
  "their command": ({ start }) => start.command,
  "--timeout": ({ plan }) => formatDuration(plan.limits.timeoutMs),
  "--cpu-limit": ({ plan: { limits } }) => limits.cpuLimitMs && formatDuration(limits.cpuLimitMs),
  "--memory": ({ plan }) => formatSize(plan.limits.memoryBytes),
  "--output-limit": ({ plan }) => formatSize(plan.limits.outputBytes),
  "--input-limit": ({ plan }) => plan.inputBytes && formatSize(plan.inputBytes),
  // The words above round their figures.
  "their limits": ({ plan }) => plan.limits,
  "their problem": ({ plan }) => plan.problem.id,
  "their package's settings": ({ plan: { problem } }) =>
    problem.kind === "generic" && [problem.kattisFlags, problem.kattisArgs],
  "their checker": ({ plan }) => plan.checker?.protocol,
  "--no-reference": ({ plan }) => plan.checker?.ignoresReference,
  "--oracle": ({ plan }) => oracleSpec(plan)?.label,
  "how answers are compared": ({ plan }) => plan.tokens,
  "their objective": ({ plan }) => plan.objective && `${plan.objective.direction} ${plan.objective.name}`,
  "the meaning of scores": ({ plan }) => plan.scoring,
  "--result": ({ plan }) => plan.patterns?.result,
  "--metric": ({ plan }) => plan.patterns?.metrics,
  "--size": ({ plan }) => plan.patterns?.size,
  "--group": ({ plan }) => plan.group,
  "--seeds": ({ plan }) => plan.seeds && `${listSeeds(plan)[0]}..${listSeeds(plan).at(-1)}`,
  "--no-decompress": ({ request }) => request.decompress === false,
  "--measure": ({ plan }) => (plan.counter ? "instructions" : "time"),
  "--allow-timeouts": ({ start }) => start.allowTimeouts,
  "--fail-fast": ({ start }) => start.failFast,
  "--against": ({ request }) => request.against?.join(" "),
  "--commits": ({ request }) => request.commits,
  "--best": ({ start }) => start.best !== undefined,
  "their features": ({ start }) => start.features?.map(({ name }) => name).join(" "),
};

function describeValue(value: unknown): string {
  if (value === true) return "it";
  return value ? shortened(typeof value === "string" ? value : JSON.stringify(value), 200) : "none";
}

export const partsDifferError = (first: string, second: string, difference: string): SolvepoolError =>
  new SolvepoolError(`${first} and ${second} differ in ${difference}`);

/** A solver, the checker, the oracle or the problem, as one part had it. */
interface Code {
  part: string;
  spec: Fingerprinted & { revision?: Revision; command?: Command; settings?: object; patterns?: object };
  /** If the code was made by `--build`: what it was built from, as far as git knows. */
  builtFrom: string | undefined;
}

/** The flags of a compiler, without its own path. */
const compilerFlags = ({ compiler = [] }: Fingerprinted): string =>
  compiler.filter((word) => !isAbsolute(word)).join(" ");

/** A build may put its folder or the time into what it makes, so equal sources count as equal code. */
const areBuiltAlike = (a: Code, b: Code): boolean => a.builtFrom !== undefined && a.builtFrom === b.builtFrom;

function findCodeDifference(a: Code, b: Code, project: string): string | undefined {
  const differ = (read: (spec: Code["spec"]) => unknown): boolean =>
    JSON.stringify(read(a.spec)) !== JSON.stringify(read(b.spec));
  const both = (read: (spec: Code["spec"]) => unknown): string =>
    [a, b].map(({ spec }) => describeValue(read(spec))).join(" against ");
  const fileName = (path = ""): string =>
    isWithin(project, originalPath(path)) ? relative(project, originalPath(path)) : path;
  if (differ(({ revision }) => revision?.commit)) return `it is at ${both(({ revision }) => revision?.commit)}`;
  if (differ(compilerFlags)) return `it is compiled with ${both(compilerFlags)}`;
  const flags = (spec: Code["spec"]): unknown => [spec.settings, spec.patterns];
  if (differ(flags)) return `its flags are ${both(flags)}`;
  const words = ({ asked }: Code["spec"]): string | undefined => asked?.map(fileName).join(" ");
  // A command in a revision's copy also has the inherited variables that were led into the copy.
  const variables = ({ command }: Code["spec"]): string =>
    Object.entries(command?.env ?? {})
      .flatMap(([name, value]) => (mentionsCopy(value) ? [] : `${name}=${value}`))
      .join(" ");
  if (differ(({ fingerprint }) => fingerprint)) {
    if (a.spec.asked === undefined) return "it has other code, as in another version of solvepool or of a package";
    if (differ(words)) return `it is ${both(words)}`;
    if (differ(variables)) return `its variables are ${both(variables)}`;
    // A fingerprint also covers the paths in a command, which may differ. The files that were read then decide.
    const { asked, source, command } = a.spec;
    const hasPaths =
      asked.slice(1).some((word) => word !== source && word.includes(project)) ||
      Object.values(command?.env ?? {}).some(mentionsCopy);
    if (!hasPaths && !areBuiltAlike(a, b)) return `${fileName(a.spec.source)} is not the same`;
  }
  const [one, other] = [a, b].map(({ spec }) => programDigest(spec));
  return one && other && one !== other && !areBuiltAlike(a, b)
    ? `${fileName(partEntryFile(a.spec))} is not the same`
    : undefined;
}

/** Checks each part against all those before it. The parts' paths must have been moved to one project. */
export class PartChecker {
  private first: { name: string; settings: unknown[]; solvers: string; timesOnce: boolean } | undefined;
  private readonly codes = new Map<string, Code>();
  /** By reader and path: the first state that was seen, and the code that read it. */
  private readonly files = new Map<string, { state: string; code: Code }>();

  /** Throws unless the part fits. Only a record with its results shows the files that the tasks read. */
  add(name: string, record: RunRecord): void {
    this.checkSettings(name, record);
    const { plan, variants, request, start } = record;
    const { commit, dirty, changes } = start.git ?? {};
    const today = commit && (!dirty || changes) ? `${commit} ${changes}` : undefined;
    const byReader = new Map<string, Code>();
    const check = (subject: string, key: string, spec: Code["spec"] | undefined): void => {
      if (!spec) return;
      const sources = spec.revision?.commit ?? today;
      const code = { part: name, spec, builtFrom: request.build && sources && `${sources} ${request.build}` };
      const known = getOrAdd(this.codes, key, () => code);
      const difference = findCodeDifference(known, code, plan.project);
      if (difference) throw partsDifferError(known.part, name, `${subject}: ${difference}`);
      byReader.set(subject, code);
    };
    check("their checker", "checker", plan.checker);
    check("their oracle", "oracle", oracleSpec(plan));
    check("their problem", "problem", plan.problem.kind === "builtin" ? undefined : plan.problem);
    for (const spec of variants) check(`the code of ${baseSolverLabel(spec)}`, spec.key, spec);
    for (const { reader, solver, sets } of record.readSets()) {
      const subject = solver === undefined ? `their ${reader}` : `the code of ${solver}`;
      const code = byReader.get(subject);
      if (code) this.checkFiles(subject, code, record, sets);
    }
  }

  private checkFiles(subject: string, code: Code, { files, plan }: RunRecord, sets: Set<string>): void {
    for (const [given, fullState] of files.inputsIn(sets)) {
      const state = sha256FromState(fullState) ?? (fullState === MISSING_STATE ? fullState : undefined);
      if (state === undefined || !(isUsersFile(plan.project, given) || given === code.spec.source)) continue;
      const path = originalPath(given);
      const known = getOrAdd(this.files, `${subject} ${path}`, () => ({ state, code }));
      if (known.state === state || areBuiltAlike(known.code, code)) continue;
      const file = isWithin(plan.project, path) ? relative(plan.project, path) : path;
      const [first, second] = [known.code.part, code.part].sort(naturalOrder);
      throw partsDifferError(first, second, `${subject}: ${file} is not the same`);
    }
  }

  private checkSettings(name: string, record: RunRecord): void {
    const settings = Object.values(SETTINGS).map((read) => read(record) || undefined);
    const timesOnce = areTimedOnce(record.variants);
    const solvers = `${record.variants.map(({ key }) => key).sort()}`;
    this.first ??= { name, settings, solvers, timesOnce };
    const { first } = this;
    const refuse = (difference: string): SolvepoolError => partsDifferError(first.name, name, difference);
    for (const [at, setting] of Object.keys(SETTINGS).entries()) {
      const values = [first.settings[at], settings[at]];
      if (JSON.stringify(values[0]) !== JSON.stringify(values[1]))
        throw refuse(`${setting}: the first has ${values.map(describeValue).join(", and the second ")}`);
    }
    if (record.start.command === "bench" && solvers !== first.solvers)
      throw refuse("their solvers, which a benchmark must time side by side; bench them together, or use compare");
    if (timesOnce !== first.timesOnce)
      throw refuse(
        "how they are timed, since built-in solvers that run alone are called again; run each beside a solver of yours",
      );
  }
}
