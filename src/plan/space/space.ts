// Reads and checks the space that `tune` searches, from `--space` and `--param`.

import { SolvepoolError, withErrorPlace } from "../../core/errors.ts";
import { range } from "../../core/lists.ts";
import { parseDecimal } from "../../core/numbers.ts";
import { looksLikeRange, type ParameterValues, parseParameterValues, RANGE } from "../../core/option-values.ts";
import type { Request } from "../../core/options.ts";
import { type Expression, referencedParameters } from "../../core/space/expression.ts";
import { type Choice, isChoice, type Parameter, type Range, type Space } from "../../core/space/space.ts";
import { formatThousands, quoted } from "../../core/words.ts";
import { readIraceFile } from "./irace-file.ts";

const MOST_PARAMETERS = 500;

function parseDomain(values: string[]): Choice | Range {
  const text = values.find(looksLikeRange);
  if (values.length === 1 && /^-?\d[\d.]*[-:]-?\d[\d.]*(:log)?$/.test(values[0]))
    throw new SolvepoolError(`a range has two dots, as in 1..9; to pass the text ${values[0]}, put it in the command`);
  if (text === undefined) return { kind: "choice", values };
  const [, first, last, suffix] = RANGE.exec(text) ?? [];
  const [low, high] = [parseDecimal(first), parseDecimal(last)];
  if (low === undefined || high === undefined || (suffix ?? ":log") !== ":log" || text.includes("..."))
    throw new SolvepoolError(`${quoted(text)} is not a range, such as 1..10, 0.0..1 or 1..500:log`);
  if (values.length > 1) throw new SolvepoolError(`the range ${text} cannot have other values beside it`);
  return { kind: /[.eE]/.test(first + last) ? "real" : "integer", low, high, isLog: suffix !== undefined };
}

function requireSoundRange({ kind, low, high, isLog }: Range): void {
  for (const end of [low, high]) {
    if (typeof end !== "number") continue;
    if (isLog && end <= 0) throw new SolvepoolError(`a log range must lie above zero, and this one has the end ${end}`);
    if (Math.abs(end) > (kind === "integer" ? Number.MAX_SAFE_INTEGER : 1e100))
      throw new SolvepoolError(`the end ${end} of its range is too large`);
  }
  if (typeof low !== "number" || typeof high !== "number" || low < high) return;
  throw new SolvepoolError(
    low > high
      ? `its range is reversed: it goes from ${low} down to ${high}`
      : `its range from ${low} to ${high} is empty; a fixed parameter is a choice with one value`,
  );
}

const expressionsIn = (parameter: Parameter): Expression[] =>
  [parameter.condition ?? [], isChoice(parameter) ? [] : [parameter.low, parameter.high]].flat();

/** Sorts the parameters so that each follows those that its condition and range use. Refuses a cycle. */
function dependencyOrder(parameters: Parameter[]): number[] {
  const order = new Set<number>();
  const visit = (index: number, path: number[]): void => {
    if (path.includes(index)) {
      const circle = [...path.slice(path.indexOf(index)), index].map((step) => parameters[step].name).join(" needs ");
      throw new SolvepoolError(`${parameters[index].place}: the conditions and ranges form a circle: ${circle}`);
    }
    if (order.has(index)) return;
    for (const needed of expressionsIn(parameters[index]).flatMap(referencedParameters))
      visit(needed, [...path, index]);
    order.add(index);
  };
  for (const index of range(parameters.length)) visit(index, []);
  return [...order];
}

/** The parameters besides those of `--space`. A project's saved value stays fixed, unless its parameter is searched. */
function listedParameters({ space: file, params, savedParams = {}, cwd }: Request): ParameterValues {
  const names = Object.keys({ ...savedParams, ...params });
  const inFile = file === undefined || names.length === 0 ? [] : readIraceFile(file, cwd, names).parameters;
  const fixed = Object.entries(savedParams).filter(([name]) => !inFile.some((parameter) => parameter.name === name));
  return { ...Object.fromEntries(fixed.map(([name, value]) => [name, [value]])), ...params };
}

export function readSpace(request: Request): Space {
  const { space: file, cwd, projectFile } = request;
  const params = listedParameters(request);
  const given = Object.entries(params).map(([name, values]): Parameter => {
    const place = `--param ${name}`;
    return { name, place, ...withErrorPlace(place, () => parseDomain(parseParameterValues(name, values))) };
  });
  const fromFile = file === undefined ? undefined : readIraceFile(file, cwd, Object.keys(params));
  const parameters = [...(fromFile?.parameters ?? []), ...given];
  if (file === undefined && Object.keys(request.params ?? {}).length === 0) {
    const inProject = projectFile ? `; in ${projectFile} that is "tune": { "params": { "width": "1..500" } }` : "";
    throw new SolvepoolError(
      `there is nothing to tune: give ranges such as --param width=1..500, or --space FILE${inProject}`,
    );
  }
  if (parameters.length > MOST_PARAMETERS)
    throw new SolvepoolError(
      `there are ${formatThousands(parameters.length)} parameters, over the limit of ${MOST_PARAMETERS}`,
    );
  for (const parameter of parameters) {
    const first = parameters.find(({ name }) => name === parameter.name) ?? parameter;
    if (first !== parameter)
      throw new SolvepoolError(`${parameter.place}: ${first.name} is given twice; see ${first.place}`);
    if (!isChoice(parameter)) withErrorPlace(parameterPlace(parameter), () => requireSoundRange(parameter));
  }
  return { parameters, order: dependencyOrder(parameters), forbidden: fromFile?.forbidden ?? [] };
}

/** Names a parameter at the start of an error. The place of a `--param` has the name in it already. */
export const parameterPlace = ({ place, name, prefix }: Parameter): string =>
  prefix === undefined ? place : `${place}: ${name}`;

/** Warns of conditions that R allows but are seldom meant. Throws for a choice used as a truth value, as R would. */
export function conditionWarnings({ parameters, forbidden }: Space): string[] {
  const choiceIn = (expression: Expression): (Parameter & Choice) | undefined => {
    const parameter = typeof expression === "object" && "parameter" in expression && parameters[expression.parameter];
    return parameter && isChoice(parameter) ? parameter : undefined;
  };
  const check = (expression: Expression, place: string): string[] => {
    const bare = choiceIn(expression);
    if (bare)
      throw new SolvepoolError(
        `${place}: ${bare.name} is a choice, which is text and no truth value; compare it, as in ${bare.name} == ${quoted(bare.values[0])}`,
      );
    if (typeof expression !== "object" || "parameter" in expression) return [];
    const { call, operands } = expression;
    if (/^[|&!]$/.test(call)) return operands.flatMap((operand) => check(operand, place));
    const [first, ...others] = operands;
    const choice = choiceIn(first);
    if (!choice) return [];
    if (/^[<>]/.test(call))
      return [
        `${place}: ${choice.name} is a choice, so ${call} compares it as text; as.numeric(${choice.name}) is its number`,
      ];
    const comparedTexts = /^([=!]=|%in%)$/.test(call) ? others.filter((operand) => typeof operand === "string") : [];
    return comparedTexts.flatMap((text) =>
      choice.values.includes(text) ? [] : `${place}: ${choice.name} is never ${quoted(text)}`,
    );
  };
  return [
    ...parameters.flatMap(({ condition = true, place }) => check(condition, place)),
    ...forbidden.flatMap(({ rule, place }) => check(rule, place)),
  ];
}
