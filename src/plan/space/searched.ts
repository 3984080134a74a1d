// The variants of a search. At first there is only the start, which this file chooses. Any other setting of the space
// can join it later.

import { attempt, SolvepoolError, withErrorPlace } from "../../core/errors.ts";
import type { Request } from "../../core/options.ts";
import { createRandom } from "../../core/random.ts";
import type { Value } from "../../core/space/expression.ts";
import {
  evaluateBounds,
  findForbiddingRule,
  isChoice,
  isInSpace,
  type Parameter,
  readValue,
  type Setting,
  type Space,
  sharesToValues,
  shareToValue,
  valuesToSetting,
} from "../../core/space/space.ts";
import { formatSetting, listedBriefly, quoted } from "../../core/words.ts";
import { PARAMS_PLACEHOLDER } from "../../engine/protocol.ts";
import { splitWords } from "../programs.ts";
import { MOST_VARIANTS, type Seeds, Sweep, type SweptSolver, untakenNames, type VariantValues } from "../sweep.ts";
import { shellWords } from "./irace-file.ts";
import { conditionWarnings, parameterPlace, readSpace } from "./space.ts";

/** The most parameter values that are drawn, over all settings, in search of an allowed setting. */
const MOST_DRAWS = 1_000_000;

async function readStart({ parameters }: Space, given: Request["start"] = {}): Promise<Setting> {
  const words =
    typeof given === "string" ? await splitWords(given) : Object.entries(given).map((entry) => entry.join("="));
  const setting = new Map<string, string>();
  for (const word of words) {
    const [, name, text] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    if (name === undefined)
      throw new SolvepoolError(`--start: ${quoted(word)} is not NAME=VALUE, as in 'hot=1 rounds=2'`);
    if (setting.has(name)) throw new SolvepoolError(`--start gives ${name} twice`);
    if (!parameters.some((parameter) => parameter.name === name))
      throw new SolvepoolError(
        `--start: there is no parameter ${name}; there are ${listedBriefly(
          parameters.map((parameter) => parameter.name),
          20,
        )}`,
      );
    setting.set(name, text);
  }
  return Object.fromEntries(setting);
}

function outsideError(parameter: Parameter, text: string, bounds: unknown[], place = "--start"): SolvepoolError {
  const span = bounds.every((end) => typeof end === "number") ? ` from ${bounds.join(" to ")}` : "";
  const allowed = isChoice(parameter)
    ? listedBriefly(parameter.values.map(quoted), 20).replace(/ and (?=")/, " or ")
    : `${parameter.kind === "integer" ? "an integer" : "a number"}${span}`;
  return new SolvepoolError(
    `${place}: ${parameter.name}=${text} is outside the space, which takes ${allowed} (${parameter.place})`,
  );
}

/** Fills in defaults around the given values, ignoring forbidden settings. `fault` says why a value does not fit. */
function defaultsAround({ parameters, order }: Space, given: Value[]): { values: Value[]; fault?: SolvepoolError } {
  const values = parameters.map((): Value => undefined);
  for (const index of order) {
    const parameter = parameters[index];
    const bounds = evaluateBounds(parameter, values);
    if (!bounds) continue;
    values[index] = given[index] ?? shareToValue(parameter, bounds, isChoice(parameter) ? 0 : 0.5);
    if (values[index] === undefined)
      return {
        values,
        fault: new SolvepoolError(`${parameterPlace(parameter)}: its range from ${bounds.join(" to ")} has no value`),
      };
    if (Number(values[index]) < bounds[0] || Number(values[index]) > bounds[1])
      return { values, fault: outsideError(parameter, `${given[index]}`, bounds) };
  }
  return { values };
}

/** Yields allowed settings, from random draws that change more and more of the defaults. */
function* allowedNear(
  space: Space,
  defaults: Value[],
  given = defaults.map((): Value => undefined),
): Generator<Value[]> {
  const random = createRandom(1);
  const draws = MOST_DRAWS / Math.max(given.length, 10);
  for (let draw = 1; draw <= draws; draw++) {
    const kept = given.map((value, index) => value ?? (random.next() > draw / 2000 ? defaults[index] : undefined));
    // A rule often allows just the end of a range, so the ends are drawn more often.
    const shares = given.map(() => Math.min(Math.max(1.1 * random.next() - 0.05, 0), 1));
    const values = sharesToValues(space, shares, kept);
    if (values) yield values;
  }
}

function firstAllowed(space: Space, given: Value[]): Value[] {
  const { values: defaults, fault } = defaultsAround(space, given);
  const rule = findForbiddingRule(space, defaults);
  if (!fault && !rule) return defaults;
  const cause = fault?.message ?? `${rule?.place} forbids ${formatSetting(valuesToSetting(space, defaults))}`;
  for (const values of allowedNear(space, defaults, given)) {
    // A setting that makes a given value inactive does not count as allowing it.
    if (given.every((value, index) => value === undefined || defaults[index] === undefined || values[index] === value))
      return values;
  }
  const [anyAllowed] = allowedNear(space, defaults);
  if (anyAllowed) throw fault ?? new SolvepoolError(`--start is outside the space: ${cause}`);
  throw fault ?? new SolvepoolError(`${rule?.place}: all settings are forbidden, as far as random draws can tell`);
}

/**
 * Picks the setting that a search starts from: the values of `--start`, then those that the project has saved, and for
 * the rest the middle of each range and the first value of each choice. Refuses a space that has no other setting.
 */
async function chooseStart(space: Space, { start: option, savedParams = {}, projectFile }: Request): Promise<Setting> {
  const asked = await readStart(space, option);
  // `tune --save` gives an inactive parameter an empty value.
  const saved = Object.entries(savedParams).filter(([, value]) => value !== "");
  const texts = { ...Object.fromEntries(saved), ...asked };
  const given = space.parameters.map((parameter) => {
    if (!Object.hasOwn(texts, parameter.name)) return undefined;
    const value = readValue(parameter, texts[parameter.name]);
    const ends = isChoice(parameter) ? [] : [parameter.low, parameter.high];
    // An end that depends on another parameter is NaN here, so it passes, and `firstAllowed` checks it.
    if (value !== undefined && !(Number(value) < Number(ends[0]) || Number(value) > Number(ends[1]))) return value;
    const place = Object.hasOwn(asked, parameter.name) ? undefined : `${projectFile}: params has the setting to beat`;
    throw outsideError(parameter, texts[parameter.name], ends, place);
  });
  const values = firstAllowed(space, given);
  const start = valuesToSetting(space, values);
  for (const other of allowedNear(space, values)) {
    if (other.every((value, index) => value === values[index])) continue;
    // Given values keep their spelling, since a solver may tell 1.0 from 1.
    for (const name of Object.keys(start)) if (Object.hasOwn(texts, name)) start[name] = texts[name];
    return start;
  }
  throw new SolvepoolError(
    `${space.parameters[0].place}: there is nothing to tune, since the only setting is ${formatSetting(start)}`,
  );
}

export class SearchedSpace extends Sweep {
  private constructor(
    readonly space: Space,
    private readonly start: Setting,
    private readonly request: Request,
    seeds?: Seeds,
  ) {
    super(request.params, seeds, true);
    this.warnings.push(...conditionWarnings(space));
  }

  static async open(request: Request, seeds?: Seeds): Promise<SearchedSpace> {
    const space = readSpace(request);
    return new SearchedSpace(space, await chooseStart(space, request), request, seeds);
  }

  /** Whether a worker must make variants on demand, because the request has ranges or too many combinations to list. */
  static isNeededFor(request: Request, listed: Sweep): boolean {
    const space = request.space === undefined && attempt(() => readSpace(request));
    if (!space) return request.space !== undefined;
    return !space.parameters.every(isChoice) || listed.countCombinations(listed.names) > MOST_VARIANTS;
  }

  override get names(): string[] {
    return this.space.parameters.map(({ name }) => name);
  }

  /** irace joins a switch to its value, and hands both to a shell. */
  override switchesFor(values: VariantValues): string[] {
    return this.space.parameters.flatMap(({ name, prefix, place }) => {
      if (!Object.hasOwn(values, name)) return [];
      return prefix === undefined
        ? super.switchesFor({ [name]: values[name] })
        : withErrorPlace(place, () => shellWords(prefix + values[name]));
    });
  }

  override admits(_takes: string[], values: VariantValues): boolean {
    return isInSpace(this.space, values);
  }

  override requireSound(solvers: SweptSolver[]): void {
    const untaken = untakenNames(this.names, solvers);
    const unused = this.space.parameters.find(({ name }) => name === untaken[0]);
    if (!unused) return;
    const advice = `give a module, or a --cmd with ${PARAMS_PLACEHOLDER} or {${unused.name}} in it`;
    const example = this.request.projectFile ? `, as in "solvers": [{ "cmd": "main.cpp {${unused.name}}" }]` : "";
    throw new SolvepoolError(`${unused.place}: the solver never gets ${unused.name}; ${advice}${example}`);
  }

  override firstValues(names: string[]): VariantValues {
    return Object.fromEntries(Object.entries(this.start).filter(([name]) => names.includes(name)));
  }

  override combinations(names: string[]): VariantValues[] {
    return [this.firstValues(names)];
  }
}
