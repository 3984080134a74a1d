// The variants of a search. There is one at first, and any other setting of the space can join it.

import { at, attempt, SolvepoolError } from "../../core/errors.ts";
import type { Request } from "../../core/options.ts";
import { isChoice, isInSpace, type Setting, type Space } from "../../core/space/space.ts";
import { PARAMS_PLACEHOLDER } from "../../engine/protocol.ts";
import { MOST_VARIANTS, type Seeds, Sweep, type Swept, untakenAmong, type Values } from "../variants.ts";
import { shellWords } from "./irace-file.ts";
import { readSpace, slipsIn } from "./space.ts";
import { chooseStart } from "./start.ts";

export class SearchedSpace extends Sweep {
  private constructor(
    readonly space: Space,
    private readonly start: Setting,
    request: Request,
    seeds?: Seeds,
  ) {
    super(request.params, seeds, true);
    this.warnings.push(...slipsIn(space));
  }

  static async of(request: Request, seeds?: Seeds): Promise<SearchedSpace> {
    const space = readSpace(request);
    return new SearchedSpace(space, await chooseStart(space, request.start), request, seeds);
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

  /** irace joins a switch to its value, and hands both to a shell. */
  override switchesOf(values: Values): string[] {
    return this.space.parameters.flatMap(({ name, prefix, place }) => {
      if (!Object.hasOwn(values, name)) return [];
      return prefix === undefined
        ? super.switchesOf({ [name]: values[name] })
        : at(place, () => shellWords(prefix + values[name]));
    });
  }

  override admits(_takes: string[], values: Values): boolean {
    return isInSpace(this.space, values);
  }

  override requireSound(solvers: Swept[]): void {
    const untaken = untakenAmong(this.names, solvers);
    const unused = this.space.parameters.find(({ name }) => name === untaken[0]);
    if (!unused) return;
    const advice = `give a module, or a --cmd with ${PARAMS_PLACEHOLDER} or {${unused.name}} in it`;
    throw new SolvepoolError(`${unused.place}: the solver never gets ${unused.name}; ${advice}`);
  }

  override firstOf(names: string[]): Values {
    return Object.fromEntries(Object.entries(this.start).filter(([name]) => names.includes(name)));
  }

  override combinations(names: string[]): Values[] {
    return [this.firstOf(names)];
  }
}
