// What `--solver` and `--cmd` name.

import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import { BUILTINS_FINGERPRINT } from "../core/build.generated.ts";
import { BuildError, SolvepoolError } from "../core/errors.ts";
import { didYouMean, didYouMeanPath } from "../core/keys.ts";
import { usableCores } from "../core/machine.ts";
import {
  asChoice,
  flagOf,
  overridden,
  PROGRAM_OPTIONS,
  type ProgramSettings,
  type SolverChoice,
  withoutMeasures,
} from "../core/options.ts";
import { atMost } from "../core/promises.ts";
import { counted, listed } from "../core/words.ts";
import type { OwnPatterns, Revision, SolverSpec } from "../engine/protocol.ts";
import { BUILTIN_IDS, BUILTINS, lackOfKernels } from "../problems/index.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import type { Use } from "./commands.ts";
import { patternsOf } from "./measures.ts";
import type { Remarks } from "./read-set.ts";
import type { Sweep, Swept, Values } from "./variants.ts";

/** The solvers that come with the problem: a list for each problem, its default first. */
export function ownSolvers({ spec, outline, reads }: ChosenProblem): Chosen[][] {
  if (spec.kind === "generic") return [];
  if (spec.kind === "module") {
    const { path, translations, fingerprint, toolVersion } = spec;
    return [
      (outline?.solvers ?? []).map((member) => ({
        kind: "module",
        label: member,
        ...{ path, translations, source: path, toolVersion, reads, asked: [path, member] },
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

export type Chosen = SolverSpec & Remarks;

/** A solver before the sweep. */
export interface Candidate extends Swept {
  label: string;
  problem?: string;
  revision?: Revision;
  patterns?: OwnPatterns;
  withValues(values: Values): Promise<Chosen> | Chosen;
}

/** What the request says for all of its solvers. */
export interface Shared extends ProgramSettings {
  cwd: string;
  sweep: Sweep;
  /** In a revision's copy: see `Use`, and the variables that differ there. */
  adapt?: Use["adapt"];
  env?: Record<string, string>;
}

async function solverInFile(name: string, { cwd, env = {} }: Shared): Promise<Chosen> {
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
  const { programFromSources, variablesFor } = await import("./compile.ts");
  if (isSourceFile(path)) {
    const { command, ...built } = await programFromSources([path], cwd, variablesFor(path, env));
    return { kind: "program", label, ...built, command: { ...command, env } };
  }
  const extensions = listed(Object.keys(LANGUAGES), "or");
  throw new SolvepoolError(`${name} is no JS or TS module and no ${extensions} file; run a program with --cmd`);
}

/** Empty for a name that is none of the problem's solvers. */
export function ownSolversNamed(name: string, problem: ChosenProblem): SolverSpec[] {
  const own = ownSolvers(problem);
  const all = own.flat();
  if (name === "default" || name === "all") {
    if (all.length === 0)
      throw new SolvepoolError(`${problem.spec.id} has no solver of its own: give --solver or --cmd`);
    return name === "all" ? all : own.map(([first]) => first);
  }
  return all.filter(({ label }) => label === name);
}

async function solversNamed(name: string, problem: ChosenProblem, shared: Shared): Promise<Chosen[]> {
  const [matching, all] = [ownSolversNamed(name, problem), ownSolvers(problem).flat()];
  if (matching.length > 0) return matching;
  if (name !== "" && existsSync(resolve(shared.cwd, name))) return [await solverInFile(name, shared)];
  if (/[*,]/.test(name)) throw new SolvepoolError(`--solver takes one file, not ${name}; repeat the flag for each`);
  const labels = all.map(({ label }) => label);
  const hint = name.includes(" ")
    ? "; a command goes in --cmd"
    : didYouMean(name, labels) || didYouMeanPath(name, shared.cwd);
  if (/[./\\]/.test(name)) throw new SolvepoolError(`cannot read the solver ${name}: no such file${hint}`);
  const known = all.length > 0 ? `; there are ${listed(labels)}` : "";
  const lack = problem.spec.kind === "builtin" && lackOfKernels();
  const where = problem.spec.id ? ` for ${problem.spec.id}` : "";
  throw new SolvepoolError(`there is no solver ${name}${where}${known}${lack ? `; ${lack}` : ""}${hint}`);
}

/** Undefined where all is as by default, so that a flag which changes nothing leaves results reusable. */
function settingsOf(given: ProgramSettings): ProgramSettings | undefined {
  const okExit = [...new Set(given.okExit)].sort((a, b) => a - b);
  const values = { ...given, okExit: okExit.some((code) => code !== 0) ? okExit : undefined };
  const set = PROGRAM_OPTIONS.map(([key]) => [key, values[key as keyof ProgramSettings]]).filter(([, value]) => value);
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}

export function flagsIn(settings: ProgramSettings): string[] {
  const set = settingsOf(settings) ?? {};
  return PROGRAM_OPTIONS.filter(([key]) => key in set).map(([, option]) => flagOf(option));
}

async function commandCandidate(
  choice: Extract<SolverChoice, { cmd: string }>,
  settings: ProgramSettings | undefined,
  shared: Shared,
): Promise<Omit<Candidate, "sweep">> {
  const { programsFromLine, spelledOut } = await import("./commands.ts");
  const cwd = resolve(shared.cwd, choice.cwd ?? ".");
  const programWith = await programsFromLine(choice.cmd, cwd, {
    fills: [...shared.sweep.names, ...(shared.sweep.fillsSeeds ? ["seed"] : [])],
    adapt: shared.adapt,
  });
  const label = choice.label ?? choice.cmd.trim();
  const takes = shared.sweep.namesIn(choice.cmd);
  // An inactive parameter is empty.
  const blanks = Object.fromEntries(takes.map((name) => [name, ""]));
  const withValues = async (values: Values): Promise<Chosen> => {
    const switches = shared.sweep.hasSwitchesIn(choice.cmd) ? shared.sweep.switchesOf(values) : undefined;
    return {
      kind: "program",
      label,
      choice: switches ? { ...choice, cmd: await spelledOut(choice.cmd, switches) } : choice,
      ...(await programWith({ ...blanks, ...values }, switches)),
      settings,
    };
  };
  // Now, so that it is built beside the others.
  const first = await withValues(shared.sweep.firstOf(takes));
  return {
    label,
    takes,
    withValues: takes.length > 0 ? withValues : () => first,
  };
}

async function candidatesNamedBy(
  choice: Exclude<SolverChoice, string>,
  problem: ChosenProblem,
  shared: Shared,
): Promise<Omit<Candidate, "sweep">[]> {
  if (choice.label?.trim() === "") throw new SolvepoolError("a label cannot be empty");
  const settings = settingsOf(overridden<ProgramSettings>(shared, choice));
  if ("cmd" in choice) return [await commandCandidate(choice, settings, shared)];
  return (await solversNamed(choice.solver, problem, shared)).map((solver) => {
    const label = choice.label ?? solver.label;
    if (solver.kind !== "program" && flagsIn(choice).length > 0) {
      throw new SolvepoolError(`${label} is no program, so it cannot take ${listed(flagsIn(choice))}`);
    }
    return {
      label,
      problem: solver.kind === "builtin" ? solver.problem : undefined,
      takes: solver.kind === "module" ? shared.sweep.names : [],
      withValues: () => (solver.kind === "program" ? { ...solver, choice, settings } : solver),
    };
  });
}

export async function candidatesOf(given: SolverChoice, problem: ChosenProblem, shared: Shared): Promise<Candidate[]> {
  const choice = asChoice(given);
  const [sweep, patterns] = [shared.sweep.with(choice.params), patternsOf(choice)];
  return (await candidatesNamedBy(withoutMeasures(choice), problem, { ...shared, sweep })).map((own) => {
    const unused = Object.keys(choice.params ?? {}).find((name) => !own.takes.includes(name));
    if (unused)
      throw new SolvepoolError(
        `${own.label} does not take its parameter ${unused}: give a module, or put {${unused}} in a cmd`,
      );
    return { ...own, sweep, patterns };
  });
}

/** Gives each choice's solvers. It builds on all cores, and names every solver that cannot be had. */
export async function buildAll(
  choices: SolverChoice[],
  problem: ChosenProblem,
  shared: Shared,
): Promise<Candidate[][]> {
  const inTurn = atMost(choices.length > 1 ? usableCores() : 1);
  const outcomes = await Promise.allSettled(
    choices.map((choice) => inTurn(() => candidatesOf(choice, problem, shared))),
  );
  const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
  if (errors.length === 0) return outcomes.map((outcome) => (outcome as PromiseFulfilledResult<Candidate[]>).value);
  for (const error of errors) if (!(error instanceof SolvepoolError)) throw error;
  const causes = [...new Set(errors.map(({ message }) => message))];
  const heading = causes.length > 1 ? [`${counted(causes.length, "solver")} cannot be used.`] : [];
  const Refusal = errors.every((error) => error instanceof BuildError) ? BuildError : SolvepoolError;
  throw new Refusal([...heading, ...causes].join("\n\n"), { cause: errors[0] });
}
