// The variants of a search. There is one at first, and any other setting of the space can join it.

import { attempt } from "../../core/errors.ts";
import type { Request } from "../../core/options.ts";
import { mendable } from "../../core/remedy.ts";
import { isChoice, isInSpace, type Setting, type Space } from "../../core/space/space.ts";
import { PARAMS_PLACEHOLDER } from "../../engine/protocol.ts";
import { wayToPass } from "../solver-remedies.ts";
import { MOST_VARIANTS, type Seeds, Sweep, type Swept, untakenAmong, type Values } from "../variants.ts";
import { readSpace, slipsIn } from "./space.ts";
import { chooseStart } from "./start.ts";

export class SearchedSpace extends Sweep {
  private constructor(
    readonly space: Space,
    private readonly start: Setting,
    private readonly warnings: string[],
    ...sweep: ConstructorParameters<typeof Sweep>
  ) {
    super(...sweep);
  }

  static async of(request: Request, seeds?: Seeds): Promise<SearchedSpace> {
    const space = readSpace(request);
    const { start, warnings } = await chooseStart(space, request.start);
    return new SearchedSpace(space, start, [...slipsIn(space), ...warnings], request.params, seeds);
  }

  /** A worker makes variants when they are asked for, where it cannot list them all. */
  static isNeededFor(request: Request, listed: Sweep): boolean {
    const space = request.space === undefined && attempt(() => readSpace(request));
    if (!space) return request.space !== undefined;
    return !space.parameters.every(isChoice) || listed.countOf(listed.names) > MOST_VARIANTS;
  }

  override get names(): string[] {
    return this.space.parameters.map(({ name }) => name);
  }

  /** irace joins a switch to its value, and its shell then splits them at spaces. */
  override switchesOf(values: Values): string[] {
    return this.space.parameters.flatMap(({ name, prefix }) => {
      if (!Object.hasOwn(values, name)) return [];
      return prefix === undefined
        ? super.switchesOf({ [name]: values[name] })
        : ((prefix + values[name]).match(/\S+/g) ?? []);
    });
  }

  /** To a worker that serves a sweep, `1..5` is also just that text. */
  override admits(takes: string[], values: Values): boolean {
    const isListed = (name: string): boolean => this.valuesOf(name).includes(values[name]);
    return isInSpace(this.space, values) || (super.admits(takes, values) && takes.every(isListed));
  }

  override requireSound(solvers: Swept[], remarks: string[]): void {
    const untaken = untakenAmong(this.names, solvers);
    const unused = this.space.parameters.find(({ name }) => name === untaken[0]);
    if (!unused) return;
    const advice = `give a module, or a --cmd with ${PARAMS_PLACEHOLDER} or {${unused.name}} in it`;
    throw mendable(
      [`${unused.place}: the solver never gets ${unused.name}; ${advice}`, ...remarks].join("\n"),
      wayToPass(untaken, solvers),
    );
  }

  override firstOf(names: string[]): Values {
    return Object.fromEntries(Object.entries(this.start).filter(([name]) => names.includes(name)));
  }

  override combinations(names: string[]): Values[] {
    return [this.firstOf(names)];
  }

  override warningsAbout(): string[] {
    return this.warnings;
  }
}
