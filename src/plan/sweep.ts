// A sweep: each solver with every combination of the parameters that it takes.

import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd, range, sum } from "../core/lists.ts";
import { looksLikeRange, type ParameterValues, parseParameterValues } from "../core/option-values.ts";
import { formatThousands } from "../core/words.ts";
import { LITERAL_BRACE_MARK, PARAMS_PLACEHOLDER, type VariantIdentity } from "../engine/protocol.ts";

export const MOST_VARIANTS = 10_000;
/** The limit on variants times seeds. */
const MOST_TASKS_PER_INSTANCE = 100_000;

export type VariantValues = Record<string, string>;

export interface Seeds {
  first: number;
  count: number;
}

/** A solver with the sweep that gives it its values. */
export interface SweptSolver {
  sweep: Sweep;
  /** The parameters that the solver takes. */
  takes: string[];
}

/** The names that no solver takes. */
export const untakenNames = (names: string[], solvers: SweptSolver[]): string[] =>
  names.filter((name) => !solvers.some(({ takes }) => takes.includes(name)));

/** Marks the braces in a value, so that nothing in it is taken for a placeholder. */
export const asLiteral = (text: string): string => text.replaceAll("{", `{${LITERAL_BRACE_MARK}`);

/** Replaces each `{name}` in the word that `values` has a value for. */
export function fillPlaceholders(word: string, values: VariantValues): string {
  return word.replace(/\{([\w.-]+)}/g, (whole, name) =>
    Object.hasOwn(values, name) ? asLiteral(values[name]) : whole,
  );
}

/** A range of integers stands for each of them, and `01..10` keeps its zeros. Any other value stands for itself. */
function expandRange(name: string, value: string): string[] {
  if (!looksLikeRange(value)) return [value];
  const [first, last] = /^(-?\d+)\s*\.\.\s*(-?\d+)$/.exec(value)?.slice(1).map(Number) ?? [];
  if (first <= last && last - first < MOST_VARIANTS)
    return range(last - first + 1).map((step) => `${first + step}`.padStart(/^0\d+/.exec(value)?.[0].length ?? 0, "0"));
  throw new SolvepoolError(
    `--param ${name}=${value}: a sweep takes a rising range of up to ${formatThousands(MOST_VARIANTS)} integers, such as 1..50; list other values with commas, or search the range with tune`,
  );
}

export class Sweep {
  /** Warnings about parameters that are allowed, but seldom meant. */
  readonly warnings: string[] = [];
  private readonly values = new Map<string, string[]>();

  /** `fillsSeeds` is for a search and a worker, which fill `{seed}` in even without `seeds`. */
  constructor(
    private readonly params: ParameterValues = {},
    private readonly seeds?: Seeds,
    readonly fillsSeeds = seeds !== undefined,
  ) {}

  /** The sweep for a solver whose entry adds or overrides parameters. */
  with(entryParams: ParameterValues | undefined): Sweep {
    return entryParams ? new Sweep({ ...this.params, ...entryParams }, this.seeds, this.fillsSeeds) : this;
  }

  get names(): string[] {
    return Object.keys(this.params);
  }

  /** Whether `{params}` in the line stands for all switches. It does not if a parameter is named `params`. */
  hasSwitchesIn(line: string): boolean {
    return line.includes(PARAMS_PLACEHOLDER) && this.names.length > 0 && !this.names.includes("params");
  }

  /** The parameters that a command line takes. */
  namesIn(line: string): string[] {
    return this.names.filter((name) => this.hasSwitchesIn(line) || line.includes(`{${name}}`));
  }

  /** The words that `{params}` stands for. */
  switchesFor(values: VariantValues): string[] {
    return Object.entries(values).flatMap(([name, value]) => [`--${name}`, value]);
  }

  /** Whether a solver that takes those parameters can have a variant with these values. */
  admits(takes: string[], values: VariantValues): boolean {
    return `${takes.toSorted()}` === `${Object.keys(values).sort()}`;
  }

  /** Refuses a parameter that no solver takes, and a sweep that is too large. */
  requireSound(solvers: SweptSolver[]): void {
    const [unused] = untakenNames(this.names, solvers);
    if (unused) throw new SolvepoolError(`no solver takes the parameter ${unused}: put {${unused}} in a --cmd`);
    const variants = sum(solvers.map(({ sweep, takes }) => sweep.countCombinations(takes)));
    if (variants > MOST_VARIANTS) {
      throw new SolvepoolError(
        `the sweep has ${formatThousands(variants)} variants, over the limit of ${formatThousands(MOST_VARIANTS)}`,
      );
    }
    const tasks = variants * (this.seeds?.count ?? 1);
    if (tasks <= MOST_TASKS_PER_INSTANCE) return;
    throw new SolvepoolError(
      `with its seeds the sweep has ${formatThousands(tasks)} tasks for each instance, over the limit of ${formatThousands(MOST_TASKS_PER_INSTANCE)}`,
    );
  }

  countCombinations(names: string[]): number {
    return names.reduce((count, name) => count * this.valuesFor(name).length, 1);
  }

  firstValues(names: string[]): VariantValues {
    return Object.fromEntries(names.map((name) => [name, this.valuesFor(name)[0]]));
  }

  /** All combinations of the parameters' values. The last name changes fastest. */
  combinations(names: string[]): VariantValues[] {
    return names.reduce<VariantValues[]>(
      (earlier, name) =>
        earlier.flatMap((values) => this.valuesFor(name).map((value) => ({ ...values, [name]: value }))),
      [{}],
    );
  }

  private valuesFor(name: string): string[] {
    return getOrAdd(this.values, name, () => [
      ...new Set(parseParameterValues(name, this.params[name]).flatMap((value) => expandRange(name, value))),
    ]);
  }
}

/** Gives a solver its parameters, and a label that shows them, such as `anneal[k=8]`. */
export function withParameterLabel<Spec extends VariantIdentity>(spec: Spec, params: VariantValues): Spec {
  const settings = Object.entries(params).map(([name, value]) => `${name}=${value}`);
  return settings.length === 0
    ? spec
    : { ...spec, label: `${spec.label}[${settings.join(",")}]`, variantOf: spec.label, params };
}
