// A sweep: each solver with every combination of the parameters that it takes.

import { SolvepoolError } from "../core/errors.ts";
import { range, sum } from "../core/lists.ts";
import { looksLikeRange, type ParameterValues, valuesOfParameter } from "../core/option-values.ts";
import { mendable } from "../core/remedy.ts";
import { grouped, listed, said } from "../core/words.ts";
import {
  LITERAL,
  type Named,
  PARAMS_PLACEHOLDER,
  SEED_PLACEHOLDER,
  type SolverSpec,
  solverOf,
} from "../engine/protocol.ts";
import { wayToPass } from "./solver-remedies.ts";

export const MOST_VARIANTS = 10_000;
/** Variants times seeds. */
const MOST_TASKS_PER_INSTANCE = 100_000;

export type Values = Record<string, string>;

export interface Seeds {
  first: number;
  count: number;
}

export interface Swept {
  sweep: Sweep;
  /** The parameters that the solver takes. */
  takes: string[];
  /** What names it, where it is a program. */
  program?: ["--cmd" | "--solver", string];
}

/** The names that no solver takes. */
export const untakenAmong = (names: string[], solvers: Swept[]): string[] =>
  names.filter((name) => !solvers.some(({ takes }) => takes.includes(name)));

export const asLiteral = (text: string): string => text.replaceAll("{", `{${LITERAL}`);

/** Replaces the names that `values` has. */
export function filledIn(word: string, values: Values): string {
  return word.replace(/\{([\w.-]+)}/g, (whole, name) =>
    Object.hasOwn(values, name) ? asLiteral(values[name]) : whole,
  );
}

export class Sweep {
  private readonly values: Map<string, string[]>;

  constructor(
    private readonly params: ParameterValues = {},
    private readonly seeds?: Seeds,
  ) {
    this.values = new Map(Object.entries(params).map(([name, values]) => [name, valuesOfParameter(name, values)]));
  }

  /** For a solver whose entry has parameters of its own. */
  with(own: ParameterValues | undefined): Sweep {
    return own ? new Sweep({ ...this.params, ...own }, this.seeds) : this;
  }

  get names(): string[] {
    return [...this.values.keys()];
  }

  /** No more than a sound sweep can have. */
  get seedList(): number[] {
    const { first = 1, count = 0 } = this.seeds ?? {};
    return count > MOST_TASKS_PER_INSTANCE ? [] : range(count).map((at) => first + at);
  }

  /** A parameter may have that name itself. */
  hasSwitchesIn(line: string): boolean {
    return line.includes(PARAMS_PLACEHOLDER) && this.names.length > 0 && !this.names.includes("params");
  }

  namesIn(line: string): string[] {
    return this.names.filter((name) => this.hasSwitchesIn(line) || line.includes(`{${name}}`));
  }

  /** The words that `{params}` stands for. */
  switchesOf(values: Values): string[] {
    return Object.entries(values).flatMap(([name, value]) => [`--${name}`, value]);
  }

  /** Whether a solver that takes those parameters can have a variant with these values. */
  admits(takes: string[], values: Values): boolean {
    return `${takes.toSorted()}` === `${Object.keys(values).sort()}`;
  }

  /** `remarks` may show a misspelt parameter. */
  requireSound(solvers: Swept[], remarks: string[]): void {
    const untaken = untakenAmong(this.names, solvers);
    const [unused] = untaken;
    if (unused)
      throw mendable(
        [`no solver takes the parameter ${unused}: put {${unused}} in a --cmd`, ...remarks].join("\n"),
        wayToPass(untaken, solvers),
      );
    const variants = sum(solvers.map(({ sweep, takes }) => sweep.countOf(takes)));
    if (variants > MOST_VARIANTS) {
      throw new SolvepoolError(
        `the sweep has ${grouped(variants)} variants, over the limit of ${grouped(MOST_VARIANTS)}`,
      );
    }
    const tasks = variants * (this.seeds?.count ?? 1);
    if (tasks <= MOST_TASKS_PER_INSTANCE) return;
    throw new SolvepoolError(
      `with its seeds the sweep has ${grouped(tasks)} tasks for each instance, over the limit of ${grouped(MOST_TASKS_PER_INSTANCE)}`,
    );
  }

  countOf(names: string[]): number {
    return names.reduce((count, name) => count * this.valuesOf(name).length, 1);
  }

  firstOf(names: string[]): Values {
    return Object.fromEntries(names.map((name) => [name, this.valuesOf(name)[0]]));
  }

  /** The last name changes fastest. */
  combinations(names: string[]): Values[] {
    return names.reduce<Values[]>(
      (earlier, name) =>
        earlier.flatMap((values) => this.valuesOf(name).map((value) => ({ ...values, [name]: value }))),
      [{}],
    );
  }

  warningsAbout(solvers: SolverSpec[]): string[] {
    const hasSeed = (spec: SolverSpec): boolean =>
      spec.kind === "program" &&
      [...spec.command.words, ...Object.values(spec.command.env)].some((word) => word.includes(SEED_PLACEHOLDER));
    const isAmiss = (spec: SolverSpec): boolean =>
      this.seeds === undefined ? hasSeed(spec) : spec.kind === "program" && !hasSeed(spec);
    const names = solvers.filter(isAmiss).map(solverOf);
    if (this.seeds !== undefined && solvers.some(({ kind }) => kind === "builtin")) names.push("a built-in solver");
    const labels = listed([...new Set(names)]);
    const [name, value] =
      solvers.flatMap(({ params = {} }) => Object.entries(params)).find(([, own]) => looksLikeRange(own)) ?? [];
    return said(
      value && `the solver gets ${name}=${value} as that text; only tune reads ranges`,
      labels !== "" &&
        (this.seeds === undefined
          ? `without --seeds, ${SEED_PLACEHOLDER} stays as it is in ${labels}`
          : `there is no ${SEED_PLACEHOLDER} in ${labels}, so each seed only repeats the same task`),
    );
  }

  protected valuesOf(name: string): string[] {
    return this.values.get(name) ?? [];
  }
}

export function withValuesNamed<Spec extends Named>(spec: Spec, params: Values): Spec {
  const settings = Object.entries(params).map(([name, value]) => `${name}=${value}`);
  return settings.length === 0
    ? spec
    : { ...spec, label: `${spec.label}[${settings.join(",")}]`, variantOf: spec.label, params };
}
