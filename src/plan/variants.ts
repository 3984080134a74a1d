// A sweep: each solver with every combination of the parameters that it takes.

import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd, range, sum } from "../core/lists.ts";
import { looksLikeRange, type ParameterValues, valuesOfParameter } from "../core/option-values.ts";
import { grouped } from "../core/words.ts";
import { LITERAL, type Named, PARAMS_PLACEHOLDER } from "../engine/protocol.ts";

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

/** A range of integers stands for each of them, and `01..10` keeps its zeros. Any other value stands for itself. */
function expanded(name: string, value: string): string[] {
  if (!looksLikeRange(value)) return [value];
  const [first, last] = /^(-?\d+)\s*\.\.\s*(-?\d+)$/.exec(value)?.slice(1).map(Number) ?? [];
  if (first <= last && last - first < MOST_VARIANTS)
    return range(last - first + 1).map((step) => `${first + step}`.padStart(/^0\d+/.exec(value)?.[0].length ?? 0, "0"));
  throw new SolvepoolError(
    `--param ${name}=${value}: a sweep takes a rising range of up to ${grouped(MOST_VARIANTS)} integers, such as 1..50; list other values with commas, or search the range with tune`,
  );
}

export class Sweep {
  /** What is allowed, and is seldom meant. */
  readonly warnings: string[] = [];
  private readonly values = new Map<string, string[]>();

  /** A search and a worker fill `{seed}` in even without `seeds`. */
  constructor(
    private readonly params: ParameterValues = {},
    private readonly seeds?: Seeds,
    readonly fillsSeeds = seeds !== undefined,
  ) {}

  /** For a solver whose entry has parameters of its own. */
  with(own: ParameterValues | undefined): Sweep {
    return own ? new Sweep({ ...this.params, ...own }, this.seeds, this.fillsSeeds) : this;
  }

  get names(): string[] {
    return Object.keys(this.params);
  }

  /** No more than a sound sweep can have. */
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

  requireSound(solvers: Swept[]): void {
    const [unused] = untakenAmong(this.names, solvers);
    if (unused) throw new SolvepoolError(`no solver takes the parameter ${unused}: put {${unused}} in a --cmd`);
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

  private valuesOf(name: string): string[] {
    return getOrAdd(this.values, name, () => [
      ...new Set(valuesOfParameter(name, this.params[name]).flatMap((value) => expanded(name, value))),
    ]);
  }
}

export function withValuesNamed<Spec extends Named>(spec: Spec, params: Values): Spec {
  const settings = Object.entries(params).map(([name, value]) => `${name}=${value}`);
  return settings.length === 0
    ? spec
    : { ...spec, label: `${spec.label}[${settings.join(",")}]`, variantOf: spec.label, params };
}
