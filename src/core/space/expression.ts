// The part of R that parameter files use, as data. It is interpreted here, and never run as code.
import { numberIn } from "../numbers.ts";

/** Undefined is R's NA: an inactive parameter, and whatever depends on one. */
export type Value = string | number | boolean | undefined;

export type Expression =
  | string
  | number
  | boolean
  | { /** Its index in the space. */ parameter: number }
  | { call: string; operands: Expression[] };

type Known = Exclude<Value, undefined>;
type Operation = (...operands: Value[]) => Value;

const asNumber = (value: Value): number =>
  typeof value === "string" ? (numberIn(value) ?? Number.NaN) : Number(value);

const asText = (value: Known): string => (typeof value === "boolean" ? `${value}`.toUpperCase() : `${value}`);

/** Unlike R, which writes 0.0001 as 1e-04 and then finds no such choice, it compares text with a number by value. */
function areEqual(a: Known, b: Known): boolean {
  if (typeof a === "number" || typeof b === "number") return asNumber(a) === asNumber(b);
  return asText(a) === asText(b);
}

function order(a: Known, b: Known): number {
  if (typeof a !== "string" && typeof b !== "string") return Number(a) - Number(b);
  return Number(asText(a) > asText(b)) - Number(asText(a) < asText(b));
}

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

/** One operand can decide it, though the other is not known. */
const decidedBy =
  (deciding: boolean): Operation =>
  (...operands) => {
    if (operands.some((operand) => operand !== undefined && Boolean(operand) === deciding)) return deciding;
    return operands.includes(undefined) ? undefined : !deciding;
  };

/** As in R 4: to the nearer neighbour as doubles have it, and else to the even one. */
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

export function parametersIn(expression: Expression | undefined): number[] {
  if (typeof expression !== "object") return [];
  return "parameter" in expression ? [expression.parameter] : expression.operands.flatMap(parametersIn);
}
