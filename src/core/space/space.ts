// The settings that a search may try. A setting has three forms: the text that the solver gets, the values that
// conditions see, and for each parameter a share from 0 to 1 of its range or its list.
import { parseDecimal } from "../numbers.ts";
import { type Expression, evaluate, type Value } from "./expression.ts";

export interface Choice {
  kind: "choice" | "ordered";
  values: string[];
}

export interface Range {
  kind: "integer" | "real";
  low: Expression;
  high: Expression;
  isLog: boolean;
  /** By default, a real has enough decimals to tell about ten thousand values apart. */
  decimals?: number;
}

export type Parameter = (Choice | Range) & {
  name: string;
  /** The text before the parameter's value in `{params}`, if a parameter file gives one. */
  prefix?: string;
  condition?: Expression;
  /** Where the parameter was declared: a file and line, or a flag. */
  place: string;
};

export interface Space {
  parameters: Parameter[];
  /** The parameters' indexes, ordered so that each comes after the parameters that it depends on. */
  order: number[];
  forbidden: { rule: Expression; place: string }[];
}

/** The active parameters, as text. */
export type Setting = Record<string, string>;

export const isChoice = (parameter: Choice | Range): parameter is Choice => "values" in parameter;

/**
 * Evaluates the two ends of a parameter's range, and returns an empty list for a choice. Returns undefined for an
 * inactive parameter: one whose condition fails, or whose range depends on an inactive parameter.
 */
export function evaluateBounds(parameter: Parameter, values: readonly Value[]): number[] | undefined {
  if (parameter.condition !== undefined && !evaluate(parameter.condition, values)) return undefined;
  if (isChoice(parameter)) return [];
  const low = evaluate(parameter.low, values);
  const high = evaluate(parameter.high, values);
  if (low === undefined || high === undefined) return undefined;
  // irace truncates both ends.
  return [low, high].map((end) => (parameter.kind === "integer" ? Math.trunc(Number(end)) : Number(end)));
}

const DIGITS = 4;

function rounded({ decimals, isLog }: Range, value: number, width: number): number {
  const wanted = decimals ?? DIGITS - Math.ceil(Math.log10(isLog ? Math.min(value, width) : width));
  return Number(value.toFixed(Math.min(Math.max(wanted, 0), 100)));
}

/** An integer owns the interval up to the next integer, so that both ends of a range get a full share. */
const valueWidth = ({ kind }: Range): number => (kind === "integer" ? 1 : 0);

const scaled = ({ isLog }: Range, value: number): number => (isLog ? Math.log(value) : value);

/** The value at a share of a parameter's range or list. Returns undefined if the bounds leave no value. */
export function shareToValue(parameter: Parameter, bounds: number[], share: number): string | number | undefined {
  if (isChoice(parameter))
    return parameter.values[Math.min(Math.floor(share * parameter.values.length), parameter.values.length - 1)];
  const [low, high] = bounds;
  const [from, to] = [scaled(parameter, low), scaled(parameter, high + valueWidth(parameter))];
  if (!(low <= high && Number.isFinite(to - from))) return undefined;
  const exact = parameter.isLog ? Math.exp(from + share * (to - from)) : from + share * (to - from);
  const value = parameter.kind === "integer" ? Math.floor(exact) : rounded(parameter, exact, high - low);
  return Math.min(Math.max(value, low), high);
}

function valueToShare(parameter: Parameter, bounds: number[], value: Value): number {
  if (isChoice(parameter)) return (parameter.values.indexOf(`${value}`) + 0.5) / parameter.values.length;
  const from = scaled(parameter, bounds[0]);
  const width = scaled(parameter, bounds[1] + valueWidth(parameter)) - from;
  return width > 0 ? (scaled(parameter, Number(value) + valueWidth(parameter) / 2) - from) / width : 0.5;
}

/** Finds the first rule that forbids a setting. */
export const findForbiddingRule = (
  { forbidden }: Space,
  values: readonly Value[],
): Space["forbidden"][number] | undefined => forbidden.find(({ rule }) => evaluate(rule, values));

/** Turns shares into values, except where `given` has a value. Returns undefined if the setting is not allowed. */
export function sharesToValues(
  space: Space,
  shares: readonly number[],
  given: readonly Value[] = [],
): Value[] | undefined {
  const values = new Array<Value>(shares.length).fill(undefined);
  for (const index of space.order) {
    const bounds = evaluateBounds(space.parameters[index], values);
    if (!bounds) continue;
    const value = given[index] ?? shareToValue(space.parameters[index], bounds, shares[index]);
    if (value === undefined || Number(value) < bounds[0] || Number(value) > bounds[1]) return undefined;
    values[index] = value;
  }
  return findForbiddingRule(space, values) ? undefined : values;
}

/** Each parameter's share of its range or list. An inactive parameter has undefined. */
export type Shares = (number | undefined)[];

export const valuesToShares = ({ parameters }: Space, values: readonly Value[]): Shares =>
  parameters.map((parameter, index) =>
    values[index] === undefined
      ? undefined
      : valueToShare(parameter, evaluateBounds(parameter, values) ?? [], values[index]),
  );

/** Writes a value without an exponent, which many solvers cannot read. */
export function formatValue(value: Value): string {
  if (typeof value !== "number" || !`${value}`.includes("e")) return `${value}`;
  const [digits, exponent] = value.toExponential().split("e");
  return Number(exponent) > 0
    ? `${BigInt(value)}`
    : value.toFixed(Math.min(digits.replace(/\D/g, "").length - 1 - Number(exponent), 100));
}

export const valuesToSetting = ({ parameters }: Space, values: readonly Value[]): Setting =>
  Object.fromEntries(
    parameters.flatMap(({ name }, at) => (values[at] === undefined ? [] : [[name, formatValue(values[at])]])),
  );

/** Parses a parameter's value. Returns undefined if the text is none of its choices, or no number of its kind. */
export function readValue(parameter: Parameter, text: string): string | number | undefined {
  if (isChoice(parameter)) return parameter.values.includes(text) ? text : undefined;
  const value = text === text.trim() ? parseDecimal(text) : undefined;
  return parameter.kind === "real" || Number.isInteger(value) ? value : undefined;
}

export const settingToValues = ({ parameters }: Space, setting: Setting): Value[] =>
  parameters.map((parameter) =>
    Object.hasOwn(setting, parameter.name) ? readValue(parameter, setting[parameter.name]) : undefined,
  );

/** Whether a setting is allowed, and has a value for each active parameter and for nothing else. */
export function isInSpace(space: Space, setting: Setting): boolean {
  const given = settingToValues(space, setting);
  const whole = sharesToValues(
    space,
    given.map(() => 0.5),
    given,
  );
  const count = given.filter((value) => value !== undefined).length;
  return count === Object.keys(setting).length && whole?.every((value, index) => value === given[index]) === true;
}
