// Gives a command its flags from the table of options, and reads them back.

import { existsSync } from "node:fs";
import { type Command, Option as Flag, Help } from "commander";
import { errorMessage, SolvepoolError } from "../core/errors.ts";
import { type CommandName, HELP_GROUPS, type Option, REDIS_VARIABLE } from "../core/option-table.ts";
import { COMMAND, PATTERN, TEXT } from "../core/option-values.ts";
import { type CommandOptions, flagName, refusedOptions, selectOptions } from "../core/options.ts";
import { briefHelp } from "./help.ts";

export type Flags<Name extends CommandName> = CommandOptions<Name, "invocation" | "display">;

export interface CommandDefinition<Name extends CommandName> {
  name: Name;
  description: string;
  operands?: [syntax: string, help: string][];
  examples: string[];
  /** Follows an error in its usage. */
  hint?: string;
  act(flags: Flags<Name>, operands: string[]): Promise<void>;
}

export function exampleLines(lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  solvepool ${line}`).join("\n")}`;
}

function parse(option: Option, text: string, before: unknown): unknown {
  try {
    return option.type.parse(text, before);
  } catch (error) {
    throw new SolvepoolError(`${flagName(option)}: ${errorMessage(error)}`);
  }
}

export function addCommand<Name extends CommandName>(program: Command, definition: CommandDefinition<Name>): void {
  const { name, description, operands = [], examples, hint, act } = definition;
  const command = program.command(name).description(description);
  // `help COMMAND` has all of it, and `--help` what fits a screen.
  const isBrief = (): boolean => process.argv[2] !== "help";
  command.addHelpText("after", () => exampleLines(isBrief() ? examples.slice(0, 2) : examples));
  command.configureHelp({
    formatHelp: (own, helper) =>
      isBrief() ? briefHelp(own, helper) : Help.prototype.formatHelp.call(helper, own, helper),
  });
  if (hint) command.showHelpAfterError(`(${hint})`);
  for (const [syntax, help] of operands) command.argument(syntax, help);

  const values: Record<string, unknown> = {};
  const solvers: object[] = [];
  // A solver's settings come before it, so the flags are read in the order in which they stand.
  let nextSolver: Record<string, unknown> = {};
  const requireSolverAfter = (keys: string[]): void => {
    const [setting] = selectOptions([name]).filter(([key]) => keys.includes(key) && key in nextSolver);
    if (setting)
      throw new SolvepoolError(
        `${flagName(setting[1])} ${nextSolver[setting[0]]} must come before a --solver or --cmd`,
      );
  };

  const placeOf = ({ group, everydayIn }: Option): number =>
    !group || everydayIn?.includes(name) ? 0 : HELP_GROUPS.indexOf(group);
  for (const [key, option] of selectOptions([name]).sort(([, a], [, b]) => placeOf(a) - placeOf(b))) {
    const fallback = option.defaults?.[name];
    const flag = new Flag(option.flag, `${option.help[name]}${fallback ? ` (default: ${fallback})` : ""}`);
    flag.helpGroup(`${HELP_GROUPS[placeOf(option)]}:`);
    command.addOption(flag.makeOptionMandatory(option.required === true));
    command.on(`option:${flag.name()}`, (text?: string | null) => {
      requireSolverAfter([key]);
      const target = option.scope === "solver" ? nextSolver : values;
      const before = target[key];
      target[key] = parse(option, text ?? "", before);
      // Two checkers or two objectives would seem to count both.
      const takesOne =
        option.scope === "work" && key !== "problem" && [TEXT, PATTERN, COMMAND].some((type) => type === option.type);
      if (takesOne && before !== undefined && before !== target[key])
        throw new SolvepoolError(`${flagName(option)} takes one value, and is given both ${before} and ${target[key]}`);
      if (key !== "solver" && key !== "cmd") return;
      solvers.push(nextSolver);
      nextSolver = {};
    });
    if (!option.opposite) continue;
    const opposite = new Flag(option.opposite, `undoes ${flagName(option)}`).helpGroup(
      `${HELP_GROUPS[placeOf(option)]}:`,
    );
    command.addOption(opposite).on(`option:${opposite.name()}`, () => {
      values[key] = !option.type.parse("");
    });
  }
  for (const [, option, error] of refusedOptions(name)) {
    const flag = new Flag(option.flag).hideHelp();
    command.addOption(flag).on(`option:${flag.name()}`, () => {
      throw error();
    });
  }
  command.action(() => {
    requireSolverAfter(Object.keys(nextSolver));
    return act({ ...values, solvers } as Flags<Name>, command.args);
  });
}

/** The URL of `--redis`, which without a value comes from the environment. */
export function redisUrlOf(flag: string | undefined): string {
  const url = flag || process.env[REDIS_VARIABLE];
  // Solvers inherit the environment, and what they print can end up in a report.
  delete process.env[REDIS_VARIABLE];
  if (flag && existsSync(flag)) throw new SolvepoolError(`--redis takes ${flag} for its URL; put it after the paths`);
  if (!url) throw new SolvepoolError(`give --redis a URL, or set ${REDIS_VARIABLE}`);
  return url;
}
