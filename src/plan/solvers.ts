// What `--solver` and `--cmd` name.

import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import { BUILTINS_FINGERPRINT } from "../core/build.generated.ts";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd, range } from "../core/lists.ts";
import { usableCores } from "../core/machine.ts";
import {
  flagOf,
  overridden,
  PROGRAM_OPTIONS,
  type ProgramSettings,
  requireValid,
  type SolverChoice,
} from "../core/options.ts";
import { counted, listed } from "../core/words.ts";
import { asVariantSpec, type SolverSpec, type VariantSpec } from "../engine/protocol.ts";
import { BUILTIN_IDS, BUILTINS, lackOfKernels } from "../problems/index.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import type { Remarks } from "./fingerprint.ts";
import { type Sweep, type Values, withValuesNamed } from "./variants.ts";

/** The solvers that come with the problem: a list for each problem, its default first. */
export function ownSolvers({ spec, outline }: ChosenProblem): SolverSpec[][] {
  if (spec.kind === "generic") return [];
  if (spec.kind === "module") {
    const { path, translations, fingerprint } = spec;
    return [
      (outline?.solvers ?? []).map((member) => ({
        kind: "module",
        label: member,
        ...{ path, translations },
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

type Chosen = SolverSpec & Remarks;

/** A solver before the sweep. */
interface Candidate {
  label: string;
  problem?: string;
  /** The parameters that it takes. */
  takes: string[];
  warnings?: string[];
  withValues(values: Values): Promise<Chosen> | Chosen;
}

/** What the request says for all of its solvers. */
type Shared = ProgramSettings & { cwd: string; sweep: Sweep; isOracle?: boolean };

async function solverInFile(name: string, cwd: string): Promise<Chosen> {
  const path = resolve(cwd, name);
  const label = parse(path).name;
  const { MODULE_EXTENSION } = await import("./sources.ts");
  if (MODULE_EXTENSION.test(path)) {
    const { source, fingerprint, code } = await (await import("./modules.ts")).inspectModule(path, "solver", cwd);
    return { kind: "module", label, ...source, fingerprint, code };
  }
  const { isSourceFile, LANGUAGES } = await import("./languages.ts");
  const { programFromSources } = await import("./compile.ts");
  if (isSourceFile(path)) return { kind: "program", label, ...(await programFromSources([path], cwd)) };
  const extensions = listed(Object.keys(LANGUAGES), "or");
  throw new SolvepoolError(`${name} is no JS or TS module and no ${extensions} file; run a program with --cmd`);
}

async function solversNamed(name: string, problem: ChosenProblem, cwd: string): Promise<Chosen[]> {
  const own = ownSolvers(problem);
  const all = own.flat();
  if (name === "default" || name === "all") {
    if (all.length === 0)
      throw new SolvepoolError(`${problem.spec.id} has no solver of its own: give --solver or --cmd`);
    return name === "all" ? all : own.map(([first]) => first);
  }
  const matching = all.filter(({ label }) => label === name);
  if (matching.length > 0) return matching;
  if (name !== "" && existsSync(resolve(cwd, name))) return [await solverInFile(name, cwd)];
  if (name.includes("*")) throw new SolvepoolError(`--solver takes one file, not ${name}; repeat the flag for each`);
  if (/[./\\]/.test(name)) throw new SolvepoolError(`cannot read the solver ${name}: no such file`);
  const known = all.length > 0 ? `; there are ${listed(all.map(({ label }) => label))}` : "";
  const lack = problem.spec.kind === "builtin" && lackOfKernels();
  const where = problem.spec.id ? ` for ${problem.spec.id}` : "";
  throw new SolvepoolError(`there is no solver ${name}${where}${known}${lack ? `; ${lack}` : ""}`);
}

/** Undefined where all is as by default, so that a flag which changes nothing leaves results reusable. */
function settingsOf(given: ProgramSettings): ProgramSettings | undefined {
  requireValid(given, PROGRAM_OPTIONS);
  const okExit = [...new Set(given.okExit)].sort((a, b) => a - b);
  const values = { ...given, okExit: okExit.some((code) => code !== 0) ? okExit : undefined };
  const set = PROGRAM_OPTIONS.map(([key]) => [key, values[key as keyof ProgramSettings]]).filter(([, value]) => value);
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}

export function flagsIn(settings: ProgramSettings): string[] {
  const set = settingsOf(settings) ?? {};
  return PROGRAM_OPTIONS.filter(([key]) => key in set).map(([, option]) => flagOf(option));
}

async function candidatesOf(given: SolverChoice, problem: ChosenProblem, shared: Shared): Promise<Candidate[]> {
  const choice = typeof given === "string" ? { solver: given } : given;
  if (choice.label?.trim() === "") throw new SolvepoolError("a label cannot be empty");
  const settings = settingsOf(overridden<ProgramSettings>(shared, choice));
  if ("cmd" in choice) {
    const { programsFromLine } = await import("./commands.ts");
    const cwd = resolve(shared.cwd, choice.cwd ?? ".");
    const programWith = await programsFromLine(choice.cmd, cwd, {
      ownNames: [settings?.inputFile, settings?.outputFile],
      seeds: shared.sweep.seedList,
      // A missing --seeds has a warning of its own.
      fills: shared.isOracle ? [] : ["seed"],
    });
    const label = choice.label ?? choice.cmd.trim();
    const takes = shared.sweep.namesIn(choice.cmd);
    const withValues = async (values: Values): Promise<Chosen> => ({
      kind: "program",
      label,
      choice,
      ...(await programWith(values)),
      settings,
    });
    // Now, so that it is built beside the others.
    const first = await withValues(shared.sweep.firstOf(takes));
    return [{ label, takes, warnings: first.warnings, withValues: takes.length > 0 ? withValues : () => first }];
  }
  return (await solversNamed(choice.solver, problem, shared.cwd)).map((solver) => {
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

/** Builds on all cores, and names every solver that cannot be had. */
async function buildAll(choices: SolverChoice[], problem: ChosenProblem, shared: Shared): Promise<Candidate[]> {
  const [built, errors]: [Candidate[][], unknown[]] = [[], []];
  const waiting = choices.entries();
  const work = async (): Promise<void> => {
    for (const [index, choice] of waiting) {
      built[index] = await candidatesOf(choice, problem, shared).catch((error) => {
        if (!(error instanceof SolvepoolError)) throw error;
        errors[index] = error.message;
        return [];
      });
    }
  };
  await Promise.all(range(choices.length > 1 ? usableCores() : 1).map(work));
  const causes = [...new Set(errors.flat())];
  if (causes.length === 0) return built.flat();
  const heading = causes.length > 1 ? [`${counted(causes.length, "solver")} cannot be used.`] : [];
  throw new SolvepoolError([...heading, ...causes].join("\n\n"));
}

/** Built-ins of different problems never meet, and may share a label. */
class Labels {
  /** In lower case: labels name folders too, and some file systems ignore case. */
  private readonly problemsOf = new Map<string, (string | undefined)[]>();

  claim(wanted: string, problem: string | undefined): string {
    for (let copy = 1; ; copy++) {
      const label = copy === 1 ? wanted : `${wanted}-${copy}`;
      const others = getOrAdd(this.problemsOf, label.toLowerCase(), () => []);
      if (others.some((other) => !other || !problem || other === problem)) continue;
      others.push(problem);
      return label;
    }
  }
}

export interface ChosenVariants {
  /** Each solver with every combination of its parameters. */
  variants: (VariantSpec & Remarks)[];
  /** One more variant of the solver with that label, if there is such a solver and it takes just those parameters. */
  variantOf(solver: string, values: Values): Promise<VariantSpec & Remarks> | undefined;
}

export async function chooseVariants(
  choices: SolverChoice[],
  problem: ChosenProblem,
  shared: Shared,
): Promise<ChosenVariants> {
  const { sweep } = shared;
  const candidates = await buildAll(choices, problem, shared);
  sweep.requireSound(
    candidates.map(({ takes }) => takes),
    candidates.flatMap(({ warnings = [] }) => warnings),
  );
  const labels = new Labels();
  const known = new Map<string, VariantSpec & Remarks>();
  const variantOf = async ({ label, takes, withValues }: Candidate, given: Values): Promise<VariantSpec & Remarks> => {
    const values = Object.fromEntries(takes.map((name) => [name, given[name]]));
    const variant = asVariantSpec(withValuesNamed({ ...(await withValues(values)), label }, values));
    return getOrAdd(known, variant.key, () =>
      variant.params ? { ...variant, label: labels.claim(variant.label, undefined) } : variant,
    );
  };
  for (const candidate of candidates) {
    candidate.label = labels.claim(candidate.label, candidate.problem);
    for (const values of sweep.combinations(candidate.takes)) await variantOf(candidate, values);
  }
  return {
    variants: [...known.values()],
    variantOf(solver, values) {
      const candidate = candidates.find(
        ({ label, takes }) => label === solver && `${takes.toSorted()}` === `${Object.keys(values).sort()}`,
      );
      return candidate && variantOf(candidate, values);
    },
  };
}
