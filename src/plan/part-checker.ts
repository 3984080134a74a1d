// Tells whether runs can be parts of one run: whether they had the same settings and the same code.
// The system's files may differ, since the parts may come from different machines.

import { isAbsolute, relative, resolve } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { naturalOrder } from "../core/natural-order.ts";
import { enclosingCopy, isWithin, mentionsCopy, originalPath } from "../core/paths.ts";
import { formatDuration, formatSize } from "../core/units.ts";
import { shortened } from "../core/words.ts";
import {
  areTimedOnce,
  baseSolverLabel,
  type Command,
  type Fingerprinted,
  listSeeds,
  oracleSpec,
  ownFilePredicate,
  partEntryFile,
  programDigest,
  type Revision,
  scoringProgram,
} from "../engine/protocol.ts";
import { type FileVersion, MISSING_STATE, sha256FromState, WHOLE_TREE } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";
import { digestTables } from "./shard.ts";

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
  "their interactor": ({ plan }) => plan.interactor?.protocol,
  "--no-reference": ({ plan }) => scoringProgram(plan)?.ignoresReference,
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
  "--best": ({ start }) => start.best && `values with the digest ${(start.shard?.tables ?? digestTables(start)).best}`,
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
  hasBuild: boolean;
  /** If the code was made by `--build`: what it was built from, as far as git knows. */
  builtFrom: string | undefined;
}

/** The flags of a compiler, without its own path. */
const compilerFlags = ({ compiler = [] }: Fingerprinted): string =>
  compiler.filter((word) => !isAbsolute(word)).join(" ");

/** Each part builds revisions in copies of its own, whose paths may get into a program. So equal sources are enough. */
const areBuiltAlike = (a: Code, b: Code, path: string | undefined): boolean =>
  a.builtFrom !== undefined && a.builtFrom === b.builtFrom && enclosingCopy(path) !== undefined;

const BUILD_ADVICE =
  "; if --build made it, give all parts one build, or make the build the same in every folder, as -ffile-prefix-map does";

const isProgram = ([path, state]: FileVersion): boolean => state.endsWith("x") || /\.(jar|so|dylib|dll)$/.test(path);

function findCodeDifference(a: Code, b: Code, project: string): string | undefined {
  const differ = (read: (spec: Code["spec"]) => unknown): boolean =>
    JSON.stringify(read(a.spec)) !== JSON.stringify(read(b.spec));
  const both = (read: (spec: Code["spec"]) => unknown): string =>
    [a, b].map(({ spec }) => describeValue(read(spec))).join(" against ");
  const fileName = (path = ""): string =>
    isWithin(project, originalPath(path)) ? relative(project, originalPath(path)) : path;
  const advice = a.hasBuild ? BUILD_ADVICE : "";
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
    if (!hasPaths && !areBuiltAlike(a, b, source)) return `${fileName(source)} is not the same${advice}`;
  }
  const [one, other] = [a, b].map(({ spec }) => programDigest(spec));
  return one && other && one !== other && !areBuiltAlike(a, b, partEntryFile(a.spec))
    ? `${fileName(partEntryFile(a.spec))} is not the same${advice}`
    : undefined;
}

/** Checks each part against all those before it. The parts' paths must have been moved to one project. */
export class PartChecker {
  private first: { name: string; settings: unknown[]; solvers: string; timesOnce: boolean } | undefined;
  private readonly codes = new Map<string, Code>();
  /** By reader and path: the first state that was seen, and the code that read it. */
  private readonly files = new Map<string, { state: string; code: Code }>();

  /** The files and folders that any part was given in `--assume-same`. */
  private readonly assumed = new Set<string>();

  /**
   * Throws unless the part fits. Only a record with its results shows the files that the tasks read. `madeIn` is where
   * the part's project was before it was moved.
   */
  add(name: string, record: RunRecord, madeIn = record.plan.project): void {
    this.checkSettings(name, record);
    const { plan, variants, request, start } = record;
    for (const assumed of start.assumedSame ?? []) this.assumed.add(resolve(plan.cwd, assumed));
    const today = start.git?.changes && `${start.git.commit} ${start.git.changes}`;
    const byReader = new Map<string, Code>();
    const check = (subject: string, key: string, spec: Code["spec"] | undefined): void => {
      if (!spec) return;
      const sources = spec.revision?.commit ?? today;
      const code = {
        part: name,
        spec,
        hasBuild: request.build !== undefined,
        builtFrom: request.build && sources && `${sources} ${request.build}`,
      };
      const known = getOrAdd(this.codes, key, () => code);
      const difference = findCodeDifference(known, code, plan.project);
      if (difference) throw partsDifferError(known.part, name, `${subject}: ${difference}`);
      byReader.set(subject, code);
    };
    check("their checker", "checker", plan.checker);
    check("their interactor", "interactor", plan.interactor);
    check("their oracle", "oracle", oracleSpec(plan));
    check("their problem", "problem", plan.problem.kind === "builtin" ? undefined : plan.problem);
    for (const spec of variants) check(`the code of ${baseSolverLabel(spec)}`, spec.key, spec);
    for (const { reader, solver, sets } of record.readSets()) {
      const subject = solver === undefined ? `their ${reader}` : `the code of ${solver}`;
      const code = byReader.get(subject);
      if (code) this.checkFiles(subject, code, record, sets, madeIn);
    }
  }

  private checkFiles(subject: string, code: Code, { files, plan }: RunRecord, sets: Set<string>, madeIn: string): void {
    const { project } = plan;
    // A command's paths that leave the project start from where the part was made.
    const { command } = code.spec;
    const asMade = {
      ...code.spec,
      command: command && { ...command, cwd: resolve(madeIn, relative(project, originalPath(command.cwd))) },
    };
    const isOwn = ownFilePredicate(project, asMade);
    // A file that the tasks write, such as a cache, is theirs to change.
    const written = new Set([...files.outputs].map((number) => files.files[number]?.[0]));
    const versions = files.inputsIn(sets);
    const isUnobserved = versions.some(([path]) => path === WHOLE_TREE[0]);
    for (const version of versions) {
      const [path, state] = [originalPath(version[0]), sha256FromState(version[1]) ?? version[1]];
      const isKnown = state === MISSING_STATE || sha256FromState(state) !== undefined;
      if (!isKnown || !isOwn(version[0]) || written.has(version[0])) continue;
      // A file outside the project may have the same path on every machine, or the same place beside the project.
      const names = isWithin(project, path) ? [relative(project, path)] : [path, relative(madeIn, path)];
      for (const name of names) {
        const known = getOrAdd(this.files, `${subject} ${name}`, () => ({ state, code }));
        const isBuilt = isProgram(version) && areBuiltAlike(known.code, code, version[0]);
        if (known.state === state || isBuilt || [...this.assumed].some((assumed) => isWithin(assumed, path))) continue;
        const [first, second] = [known.code.part, code.part].sort(naturalOrder);
        const advice = isUnobserved ? "; if it is no input, --resume with --assume-same and its name" : "";
        throw partsDifferError(first, second, `${subject}: ${name} is not the same${advice}`);
      }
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
