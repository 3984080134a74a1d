// Finds and builds the solvers that `--solver` and `--cmd` name. Each becomes a candidate, from which the sweep makes
// variants.

import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import { BUILTINS_FINGERPRINT } from "../core/build.generated.ts";
import { didYouMean, didYouMeanPath } from "../core/did-you-mean.ts";
import { BuildError, SolvepoolError } from "../core/errors.ts";
import { usableCores } from "../core/machine.ts";
import {
  asChoice,
  flagName,
  PROGRAM_OPTIONS,
  type ProgramSettings,
  type SolverChoice,
  withOverrides,
  withoutPerSolverOptions,
} from "../core/options.ts";
import { limitConcurrency } from "../core/promises.ts";
import { counted, listed } from "../core/words.ts";
import type { PatternOverrides, Revision, SolverSpec } from "../engine/protocol.ts";
import { BUILTIN_IDS, BUILTINS, lackOfKernels } from "../problems/index.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import type { CommandOptions } from "./command-line.ts";
import { outputPatterns } from "./objective.ts";
import type { PlanningNotes } from "./read-set.ts";
import type { Sweep, SweptSolver, VariantValues } from "./sweep.ts";

/** The solvers that come with the problem: a list for each problem, its default first. */
export function problemSolvers({ spec, outline, reads }: ChosenProblem): ChosenSolver[][] {
  if (spec.kind === "generic") return [];
  if (spec.kind === "module") {
    const { path, translations, fingerprint, toolVersion } = spec;
    return [
      (outline?.solvers ?? []).map((member) => ({
        kind: "module",
        label: member,
        path,
        translations,
        source: path,
        toolVersion,
        reads,
        asked: [path, member],
        member,
        fingerprint: `${fingerprint}:${member}`,
      })),
    ];
  }
  return (spec.id ? [spec.id] : BUILTIN_IDS).map((problem) =>
    [...BUILTINS[problem].solvers.keys()].map((name) => {
      return { kind: "builtin", label: name, problem, name, fingerprint: `${BUILTINS_FINGERPRINT}:${problem}:${name}` };
    }),
  );
}

/** A solver that is ready to run, with what planning has found out about it. */
export type ChosenSolver = SolverSpec & PlanningNotes;

/** A solver before its parameters have values. */
export interface Candidate extends SweptSolver {
  label: string;
  /** The problem of a built-in solver. */
  problem?: string;
  revision?: Revision;
  /** For a revision: the values that its own project file gives to parameters. */
  ownValues?: VariantValues;
  patterns?: PatternOverrides;
  withValues(values: VariantValues): Promise<ChosenSolver> | ChosenSolver;
}

/** What all solvers of a request are chosen with. */
export interface SolverContext extends ProgramSettings {
  cwd: string;
  sweep: Sweep;
  /** For a revision's copy: moves a command's paths into the copy. */
  adapt?: CommandOptions["adapt"];
  /** For a revision's copy: the environment variables that differ there. */
  env?: Record<string, string>;
}

async function loadSolverFile(name: string, { cwd, env = {} }: SolverContext): Promise<ChosenSolver> {
  const path = resolve(cwd, name);
  const label = parse(path).name;
  const { isSourceFile, LANGUAGES, MODULE_EXTENSION } = await import("./languages.ts");
  if (MODULE_EXTENSION.test(path)) {
    const { module, identity, reads } = await (await import("./modules.ts"))
      .inspectModule(path, "solver", { cwd, env })
      .catch((error) => {
        const isScript = error instanceof BuildError && error.message.includes("exports no solver");
        throw isScript
          ? new BuildError(`${error.message}; a script that reads stdin goes in --cmd 'node ${name}'`)
          : error;
      });
    return { kind: "module", label, ...module, ...identity, reads };
  }
  const { programFromSources, buildVariablesFor } = await import("./compile.ts");
  if (isSourceFile(path)) {
    const { command, ...built } = await programFromSources([path], cwd, buildVariablesFor(path, env));
    return { kind: "program", label, ...built, command: { ...command, env } };
  }
  const extensions = listed(Object.keys(LANGUAGES), "or");
  throw new SolvepoolError(`${name} is neither a JS or TS module nor a ${extensions} file; run a program with --cmd`);
}

/** The problem's solvers that a name selects, which may be `default` or `all`. Empty for any other name. */
export function problemSolversNamed(name: string, problem: ChosenProblem): SolverSpec[] {
  const byProblem = problemSolvers(problem);
  const all = byProblem.flat();
  if (name === "default" || name === "all") {
    if (all.length === 0) throw new SolvepoolError(`${problem.spec.id} has no default solver: give --solver or --cmd`);
    return name === "all" ? all : byProblem.map(([first]) => first);
  }
  return all.filter(({ label }) => label === name);
}

async function findSolvers(name: string, problem: ChosenProblem, context: SolverContext): Promise<ChosenSolver[]> {
  const matching = problemSolversNamed(name, problem);
  if (matching.length > 0) return matching;
  if (name !== "" && existsSync(resolve(context.cwd, name))) return [await loadSolverFile(name, context)];
  if (/[*,]/.test(name)) throw new SolvepoolError(`--solver takes one file, not ${name}; repeat the flag for each`);
  // The rest only words the error.
  const all = problemSolvers(problem).flat();
  const labels = all.map(({ label }) => label);
  const hint = name.includes(" ")
    ? "; a command goes in --cmd"
    : didYouMean(name, labels) || didYouMeanPath(name, context.cwd);
  if (/[./\\]/.test(name)) throw new SolvepoolError(`cannot read the solver ${name}: no such file${hint}`);
  const known = all.length > 0 ? `; there are ${listed(labels)}` : "";
  const lack = problem.spec.kind === "builtin" && lackOfKernels();
  const where = problem.spec.id ? ` for ${problem.spec.id}` : "";
  throw new SolvepoolError(`there is no solver ${name}${where}${known}${lack ? `; ${lack}` : ""}${hint}`);
}

/** Normalises a program's settings. Undefined for the defaults, so a flag with no effect keeps results reusable. */
function normaliseSettings(given: ProgramSettings): ProgramSettings | undefined {
  const okExit = [...new Set(given.okExit)].sort((a, b) => a - b);
  const values = { ...given, okExit: okExit.some((code) => code !== 0) ? okExit : undefined };
  const set = PROGRAM_OPTIONS.map(([key]) => [key, values[key as keyof ProgramSettings]]).filter(([, value]) => value);
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}

/** The flags of the program settings that differ from their defaults. */
export function programFlagsIn(settings: ProgramSettings): string[] {
  const set = normaliseSettings(settings) ?? {};
  return PROGRAM_OPTIONS.filter(([key]) => key in set).map(([, option]) => flagName(option));
}

async function commandCandidate(
  choice: Extract<SolverChoice, { cmd: string }>,
  settings: ProgramSettings | undefined,
  context: SolverContext,
): Promise<Omit<Candidate, "sweep">> {
  const { programsFromLine, expandParams } = await import("./command-line.ts");
  const cwd = resolve(context.cwd, choice.cwd ?? ".");
  const programWith = await programsFromLine(choice.cmd, cwd, {
    fills: [...context.sweep.names, ...(context.sweep.fillsSeeds ? ["seed"] : [])],
    adapt: context.adapt,
  });
  const label = choice.label ?? choice.cmd.trim();
  const takes = context.sweep.namesIn(choice.cmd);
  // A parameter that is inactive in a setting is filled in as empty text.
  const blanks = Object.fromEntries(takes.map((name) => [name, ""]));
  const withValues = async (values: VariantValues): Promise<ChosenSolver> => {
    const switches = context.sweep.hasSwitchesIn(choice.cmd) ? context.sweep.switchesFor(values) : undefined;
    return {
      kind: "program",
      label,
      choice: switches ? { ...choice, cmd: await expandParams(choice.cmd, switches) } : choice,
      ...(await programWith({ ...blanks, ...values }, switches)),
      settings,
    };
  };
  // The first variant is built at once, so that it compiles in parallel with the other solvers.
  const first = await withValues(context.sweep.firstValues(takes));
  return {
    label,
    takes,
    withValues: takes.length > 0 ? withValues : () => first,
  };
}

async function candidatesNamedBy(
  choice: Exclude<SolverChoice, string>,
  problem: ChosenProblem,
  context: SolverContext,
): Promise<Omit<Candidate, "sweep">[]> {
  if (choice.label?.trim() === "") throw new SolvepoolError("a label cannot be empty");
  const settings = normaliseSettings(withOverrides<ProgramSettings>(context, choice));
  if ("cmd" in choice) return [await commandCandidate(choice, settings, context)];
  return (await findSolvers(choice.solver, problem, context)).map((solver) => {
    const label = choice.label ?? solver.label;
    if (solver.kind !== "program" && programFlagsIn(choice).length > 0) {
      throw new SolvepoolError(`${label} is not a program, so it cannot take ${listed(programFlagsIn(choice))}`);
    }
    return {
      label,
      problem: solver.kind === "builtin" ? solver.problem : undefined,
      takes: solver.kind === "module" ? context.sweep.names : [],
      withValues: () => (solver.kind === "program" ? { ...solver, choice, settings } : solver),
    };
  });
}

export async function buildCandidates(
  given: SolverChoice,
  problem: ChosenProblem,
  context: SolverContext,
): Promise<Candidate[]> {
  const choice = asChoice(given);
  const [sweep, patterns] = [context.sweep.with(choice.params), outputPatterns(choice)];
  return (await candidatesNamedBy(withoutPerSolverOptions(choice), problem, { ...context, sweep })).map((candidate) => {
    const unused = Object.keys(choice.params ?? {}).find((name) => !candidate.takes.includes(name));
    if (unused)
      throw new SolvepoolError(
        `${candidate.label} does not take its parameter ${unused}: give a module, or put {${unused}} in a cmd`,
      );
    return { ...candidate, sweep, patterns };
  });
}

/** Builds each choice's solvers, on all cores. Its error names every solver that cannot be used. */
export async function buildAllCandidates(
  choices: SolverChoice[],
  problem: ChosenProblem,
  context: SolverContext,
): Promise<Candidate[][]> {
  const limited = limitConcurrency(choices.length > 1 ? usableCores() : 1);
  const outcomes = await Promise.allSettled(
    choices.map((choice) => limited(() => buildCandidates(choice, problem, context))),
  );
  const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
  if (errors.length === 0) return outcomes.map((outcome) => (outcome as PromiseFulfilledResult<Candidate[]>).value);
  for (const error of errors) if (!(error instanceof SolvepoolError)) throw error;
  const causes = [...new Set(errors.map(({ message }) => message))];
  const heading = causes.length > 1 ? [`${counted(causes.length, "solver")} cannot be used.`] : [];
  const ErrorClass = errors.every((error) => error instanceof BuildError) ? BuildError : SolvepoolError;
  throw new ErrorClass([...heading, ...causes].join("\n\n"), { cause: errors[0] });
}
