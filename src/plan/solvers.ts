// What `--solver` and `--cmd` name.
import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import { BUILTINS_FINGERPRINT } from "../core/build.generated.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { SolverChoice } from "../core/options.ts";
import { listed } from "../core/words.ts";
import type { SolverSpec } from "../engine/protocol.ts";
import { BUILTIN_IDS, BUILTINS } from "../problems/index.ts";
import { isSourceFile, LANGUAGES } from "./languages.ts";
import type { ChosenProblem } from "./problem.ts";

/** The solvers that come with the problem: a list for each problem, its default first. */
export function ownSolvers({ spec, outline }: ChosenProblem): SolverSpec[][] {
  if (spec.kind === "generic") return [];
  if (spec.kind === "module") {
    const { path, fingerprint } = spec;
    return [
      (outline?.solvers ?? []).map((member) => ({
        kind: "module",
        label: member,
        path,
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

async function solverInFile(name: string, cwd: string): Promise<SolverSpec> {
  const path = resolve(cwd, name);
  const label = parse(path).name;
  const { MODULE_EXTENSION } = await import("./sources.ts");
  if (MODULE_EXTENSION.test(path)) {
    const { fingerprint } = await (await import("./modules.ts")).inspectModule(path, "solver", cwd);
    return { kind: "module", label, path, fingerprint };
  }
  const { programFromSources } = await import("./compile.ts");
  if (isSourceFile(path)) return { kind: "program", label, ...(await programFromSources([path], cwd)) };
  const extensions = listed(Object.keys(LANGUAGES), "or");
  throw new SolvepoolError(`${name} is no JS or TS module and no ${extensions} file; run a program with --cmd`);
}

async function solversNamed(name: string, problem: ChosenProblem, cwd: string): Promise<SolverSpec[]> {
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
  if (/[./\\]/.test(name)) throw new SolvepoolError(`cannot read the solver ${name}: no such file`);
  const known = all.length > 0 ? `; there are ${listed(all.map(({ label }) => label))}` : "";
  throw new SolvepoolError(`there is no solver ${name}${problem.spec.id ? ` for ${problem.spec.id}` : ""}${known}`);
}

async function solversOf(choice: SolverChoice, problem: ChosenProblem, cwd: string): Promise<SolverSpec[]> {
  if (typeof choice === "string") return solversNamed(choice, problem, cwd);
  if (choice.label?.trim() === "") throw new SolvepoolError("a label cannot be empty");
  if ("cmd" in choice) {
    const { resolveCommand, splitCommand } = await import("./commands.ts");
    const program = await resolveCommand(await splitCommand(choice.cmd, resolve(cwd, choice.cwd ?? ".")));
    return [{ kind: "program", label: choice.label ?? choice.cmd.trim(), ...program }];
  }
  const solvers = await solversNamed(choice.solver, problem, cwd);
  return solvers.map((solver) => ({ ...solver, label: choice.label ?? solver.label }));
}

function neverMeet(a: SolverSpec, b: SolverSpec): boolean {
  return a.kind === "builtin" && b.kind === "builtin" && a.problem !== b.problem;
}

export async function chooseSolvers(
  choices: SolverChoice[],
  problem: ChosenProblem,
  cwd: string,
): Promise<SolverSpec[]> {
  const chosen: SolverSpec[] = [];
  for (const choice of choices) {
    for (const solver of await solversOf(choice, problem, cwd)) {
      // Labels name folders too, and some file systems ignore case.
      const taken = chosen.filter((other) => !neverMeet(solver, other)).map(({ label }) => label.toLowerCase());
      let label = solver.label;
      for (let copy = 2; taken.includes(label.toLowerCase()); copy++) label = `${solver.label}-${copy}`;
      chosen.push({ ...solver, label });
    }
  }
  return chosen;
}
