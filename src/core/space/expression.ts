// The subset of R that irace's parameter files use in conditions and ranges. It is interpreted, and never run as code.
import { parseDecimal } from "../numbers.ts";

/** Undefined stands for R's NA, which is the value of an inactive parameter and of whatever depends on one. */
export type Value = string | number | boolean | undefined;

export type Expression =
  | string
  | number
  | boolean
  | { /** The parameter's index in the space. */ parameter: number }
  | { call: string; operands: Expression[] };

type Known = Exclude<Value, undefined>;
type Operation = (...operands: Value[]) => Value;

const asNumber = (value: Value): number =>
  typeof value === "string" ? (parseDecimal(value) ?? Number.NaN) : Number(value);

const asText = (value: Known): string => (typeof value === "boolean" ? `${value}`.toUpperCase() : `${value}`);

/** Compares a text with a number by value. R compares texts, so it writes 0.0001 as 1e-04 and finds no match. */
function areEqual(a: Known, b: Known): boolean {
  if (typeof a === "number" || typeof b === "number") return asNumber(a) === asNumber(b);
  return asText(a) === asText(b);
}

function order(a: Known, b: Known): number {
  if (typeof a !== "string" && typeof b !== "string") return Number(a) - Number(b);
  return Number(asText(a) > asText(b)) - Number(asText(a) < asText(b));
}

/** Makes an operation give NA if any operand is NA. */
const strict =
  (operation: (...operands: Known[]) => Value): Operation =>
  (...operands) =>
    operands.includes(undefined) ? undefined : operation(...(operands as Known[]));

const arithmetic =
  (operation: (...operands: number[]) => number): Operation =>
  (...operands) => {
    const result = operation(...operands.map(asNumber));
    return Number.isNaN(result) ? undefined : result;
  };

/** Makes R's `|` or `&`: an operand that equals `deciding` settles the result, even if the other is NA. */
const decidedBy =
  (deciding: boolean): Operation =>
  (...operands) => {
    if (operands.some((operand) => operand !== undefined && Boolean(operand) === deciding)) return deciding;
    return operands.includes(undefined) ? undefined : !deciding;
  };

/** Rounds as R 4 does: to the neighbour that is nearer in floating point, and to the even neighbour on a tie. */
function round(value: number, decimals = 0): number {
  const scale = 10 ** decimals;
  const [down, up] = [Math.floor(value * scale), Math.ceil(value * scale)];
  const [below, above] = [value - down / scale, up / scale - value];
  return (below < above || (below === above && down % 2 === 0) ? down : up) / scale;
}

export const FUNCTIONS: Record<string, Operation> = {
  "as.numeric": arithmetic((value) => value),
  "as.integer": arithmetic(Math.trunc),
  "is.na": (value) => value === undefined,
  abs: arithmetic(Math.abs),
  ceiling: arithmetic(Math.ceil),
  floor: arithmetic(Math.floor),
  max: arithmetic(Math.max),
  min: arithmetic(Math.min),
  round: arithmetic(round),
  trunc: arithmetic(Math.trunc),
};

const OPERATIONS: Record<string, Operation> = {
  ...FUNCTIONS,
  "|": decidedBy(true),
  "&": decidedBy(false),
  "!": strict((value) => !value),
  "==": strict(areEqual),
  "!=": strict((a, b) => !areEqual(a, b)),
  "<": strict((a, b) => order(a, b) < 0),
  "<=": strict((a, b) => order(a, b) <= 0),
  ">": strict((a, b) => order(a, b) > 0),
  ">=": strict((a, b) => order(a, b) >= 0),
  "%in%": (value, ...members) =>
    value !== undefined && members.some((member) => member !== undefined && areEqual(value, member)),
  "+": arithmetic((a, b) => a + b),
  "-": arithmetic((a, b) => a - b),
  "*": arithmetic((a, b) => a * b),
  "/": arithmetic((a, b) => a / b),
  "^": arithmetic((a, b) => a ** b),
  "%%": arithmetic((a, b) => a - b * Math.floor(a / b)),
  "%/%": arithmetic((a, b) => Math.floor(a / b)),
};

export function evaluate(expression: Expression, values: readonly Value[]): Value {
  if (typeof expression !== "object") return expression;
  if ("parameter" in expression) return values[expression.parameter];
  return OPERATIONS[expression.call](...expression.operands.map((operand) => evaluate(operand, values)));
}

export function referencedParameters(expression: Expression | undefined): number[] {
  if (typeof expression !== "object") return [];
  return "parameter" in expression ? [expression.parameter] : expression.operands.flatMap(referencedParameters);
}
