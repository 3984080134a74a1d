// The setting that a search starts from: what `--start` gives, and for the rest the middle of each range and the first of
// each choice.

import { SolvepoolError } from "../../core/errors.ts";
import type { Request } from "../../core/options.ts";
import { createRandom } from "../../core/random.ts";
import type { Value } from "../../core/space/expression.ts";
import {
  boundsOf,
  isChoice,
  type Parameter,
  readValue,
  ruleAgainst,
  type Setting,
  type Space,
  settingOf,
  valueAt,
  valuesAt,
} from "../../core/space/space.ts";
import { quoted, settingInWords, someOf } from "../../core/words.ts";
import { splitWords } from "../programs.ts";
import { placeOf } from "./space.ts";

/** Of parameters, over all the settings that are drawn in search of an allowed one. */
const MOST_DRAWS = 1_000_000;

async function readStart({ parameters }: Space, given: Request["start"] = {}): Promise<Setting> {
  const words = typeof given === "string" ? await splitWords(given) : Object.entries(given).map((own) => own.join("="));
  const setting = new Map<string, string>();
  for (const word of words) {
    const [, name, text] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    if (name === undefined)
      throw new SolvepoolError(`--start: ${quoted(word)} is no NAME=VALUE, as in 'hot=1 rounds=2'`);
    if (setting.has(name)) throw new SolvepoolError(`--start gives ${name} twice`);
    if (!parameters.some((own) => own.name === name))
      throw new SolvepoolError(
        `--start: there is no parameter ${name}; there are ${someOf(
          parameters.map((own) => own.name),
          20,
        )}`,
      );
    setting.set(name, text);
  }
  return Object.fromEntries(setting);
}

function outside(parameter: Parameter, text: string, bounds: unknown[]): SolvepoolError {
  const span = bounds.every((end) => typeof end === "number") ? ` from ${bounds.join(" to ")}` : "";
  const allowed = isChoice(parameter)
    ? someOf(parameter.values.map(quoted), 20).replace(/ and (?=")/, " or ")
    : `${parameter.kind === "integer" ? "an integer" : "a number"}${span}`;
  return new SolvepoolError(
    `--start: ${parameter.name}=${text} is outside the space, which takes ${allowed} (${parameter.place})`,
  );
}

/** With no regard to what is forbidden. A fault is the reason why a value does not fit. */
function defaultsAround({ parameters, order }: Space, given: Value[]): { values: Value[]; fault?: SolvepoolError } {
  const values = parameters.map((): Value => undefined);
  for (const index of order) {
    const parameter = parameters[index];
    const bounds = boundsOf(parameter, values);
    if (!bounds) continue;
    values[index] = given[index] ?? valueAt(parameter, bounds, isChoice(parameter) ? 0 : 0.5);
    if (values[index] === undefined)
      return {
        values,
        fault: new SolvepoolError(`${placeOf(parameter)}: its range from ${bounds.join(" to ")} has no value`),
      };
    if (Number(values[index]) < bounds[0] || Number(values[index]) > bounds[1])
      return { values, fault: outside(parameter, `${given[index]}`, bounds) };
  }
  return { values };
}

/** Allowed settings, from draws that change ever more of the defaults. */
function* allowedNear(
  space: Space,
  defaults: Value[],
  given = defaults.map((): Value => undefined),
): Generator<Value[]> {
  const [random, draws] = [createRandom(1), MOST_DRAWS / Math.max(given.length, 10)];
  for (let draw = 1; draw <= draws; draw++) {
    const kept = given.map((own, index) => own ?? (random.next() > draw / 2000 ? defaults[index] : undefined));
    // A rule often allows just the end of a range.
    const shares = given.map(() => Math.min(Math.max(1.1 * random.next() - 0.05, 0), 1));
    const values = valuesAt(space, shares, kept);
    if (values) yield values;
  }
}

function firstAllowed(space: Space, given: Value[]): Value[] {
  const { values: defaults, fault } = defaultsAround(space, given);
  const rule = ruleAgainst(space, defaults);
  if (!fault && !rule) return defaults;
  const cause = fault?.message ?? `${rule?.place} forbids ${settingInWords(settingOf(space, defaults))}`;
  for (const values of allowedNear(space, defaults, given)) {
    // To make a given value inactive is no way to allow it.
    if (given.every((own, index) => own === undefined || defaults[index] === undefined || values[index] === own))
      return values;
  }
  const [any] = allowedNear(space, defaults);
  if (any) throw fault ?? new SolvepoolError(`--start is outside the space: ${cause}`);
  throw fault ?? new SolvepoolError(`${rule?.place}: all settings are forbidden, as far as random draws can tell`);
}

export async function chooseStart(space: Space, option: Request["start"]): Promise<Setting> {
  const texts = await readStart(space, option);
  const given = space.parameters.map((parameter) => {
    if (!Object.hasOwn(texts, parameter.name)) return undefined;
    const value = readValue(parameter, texts[parameter.name]);
    const ends = isChoice(parameter) ? [] : [parameter.low, parameter.high];
    // An end that depends on another parameter is no number yet.
    if (value !== undefined && !(Number(value) < Number(ends[0]) || Number(value) > Number(ends[1]))) return value;
    throw outside(parameter, texts[parameter.name], ends);
  });
  const values = firstAllowed(space, given);
  const start = settingOf(space, values);
  for (const other of allowedNear(space, values)) {
    if (other.every((value, index) => value === values[index])) continue;
    // As they were written, since a solver may tell 1.0 from 1.
    for (const name of Object.keys(start)) if (Object.hasOwn(texts, name)) start[name] = texts[name];
    return start;
  }
  throw new SolvepoolError(
    `${space.parameters[0].place}: there is nothing to tune, since the only setting is ${settingInWords(start)}`,
  );
}
