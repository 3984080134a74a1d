// Declares a command to Commander, with its flags and its help taken from the table of options. The flags' values are
// collected here and not by Commander, since their order matters: a solver's settings stand before its `--solver`.

import { existsSync } from "node:fs";
import { type Command, Option as Flag, Help } from "commander";
import { errorMessage, SolvepoolError } from "../core/errors.ts";
import { type CommandName, HELP_GROUPS, type Option, REDIS_VARIABLE } from "../core/option-table.ts";
import { COMMAND, PATTERN, TEXT } from "../core/option-values.ts";
import { type CommandOptions, flagName, refusedOptions, selectOptions } from "../core/options.ts";
import { compact } from "../core/words.ts";

export type Flags<Name extends CommandName> = CommandOptions<Name, "invocation" | "display">;

export interface CommandDefinition<Name extends CommandName> {
  name: Name | "init";
  /** The command whose flags this one takes, if it has none of its own. */
  flagsFrom?: Name;
  description: string;
  operands?: [syntax: string, help: string][];
  examples: string[];
  /** A hint that is printed after an error in the command's usage. */
  hint?: string;
  act(flags: Flags<Name>, operands: string[]): Promise<void>;
}

export function exampleLines(lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  solvepool ${line}`).join("\n")}`;
}

const HELP_WIDTH = 80;

/** `--help` on one screen: the everyday flags, and only the names of the other flags. */
function briefHelp(command: Command, helper: Help): string {
  const all = helper.visibleOptions(command).filter(({ long }) => long !== "--help");
  const everyday = all.filter(({ helpGroupHeading }) => helpGroupHeading === `${HELP_GROUPS[0]}:`);
  const items = [
    ...helper.visibleArguments(command).map((operand) => [helper.argumentTerm(operand), operand.description]),
    ...everyday.map(({ flags, description }) => [flags, description]),
  ];
  const width = Math.max(...items.map(([term]) => term.length));
  const names = all.filter((option) => !everyday.includes(option)).map(({ long }) => long);
  const more = helper.boxWrap(
    `More flags, which \`solvepool help ${command.name()}\` explains: ${names.join(" ")}`,
    HELP_WIDTH,
  );
  return [
    `Usage: ${helper.commandUsage(command)}\n${command.description()}`,
    ...items.map(([term, text]) => helper.formatItem(term, width, text, helper)),
    ...(names.length > 0 ? [more] : []),
    "",
  ].join("\n");
}

/** `before` is the value from the flag's earlier uses, to which a repeatable flag adds. */
function parseValue(option: Option, text: string, before: unknown): unknown {
  try {
    return option.type.parse(text, before);
  } catch (error) {
    throw new SolvepoolError(`${flagName(option)}: ${errorMessage(error)}`);
  }
}

export function addCommand<Name extends CommandName>(program: Command, definition: CommandDefinition<Name>): void {
  const { description, operands = [], examples, hint, act } = definition;
  const name = definition.flagsFrom ?? (definition.name as Name);
  const command = program.command(definition.name).description(description);
  // `help COMMAND` prints the full help, and `--help` only what fits a screen.
  const isBrief = (): boolean => process.argv[2] !== "help";
  command.addHelpText("after", () => exampleLines(isBrief() ? examples.slice(0, 2) : examples));
  command.configureHelp({
    formatHelp: (_, helper) =>
      isBrief() ? briefHelp(command, helper) : Help.prototype.formatHelp.call(helper, command, helper),
  });
  if (hint) command.showHelpAfterError(`(${hint})`);
  for (const [syntax, help] of operands) command.argument(syntax, help);

  const values: Record<string, unknown> = {};
  const solvers: object[] = [];
  /** The settings that wait for the next `--solver` or `--cmd`. */
  let nextSolver: Record<string, unknown> = {};
  /** Throws if a setting with one of these keys is still waiting for its solver. */
  const requireSolverAfter = (keys: string[]): void => {
    const [setting] = selectOptions([name]).filter(([key]) => keys.includes(key) && key in nextSolver);
    if (setting)
      throw new SolvepoolError(
        `${flagName(setting[1])} ${nextSolver[setting[0]]} must come before a --solver or --cmd`,
      );
  };

  const helpGroupIndex = ({ group, everydayIn }: Option): number =>
    !group || everydayIn?.includes(name) ? 0 : HELP_GROUPS.indexOf(group);
  for (const [key, option] of selectOptions([name]).sort(([, a], [, b]) => helpGroupIndex(a) - helpGroupIndex(b))) {
    const fallback = option.defaults?.[name];
    const flag = new Flag(
      compact(option.short, option.flag).join(", "),
      `${option.help[name]}${fallback ? ` (default: ${fallback})` : ""}`,
    );
    const heading = `${HELP_GROUPS[helpGroupIndex(option)]}:`;
    flag.helpGroup(heading);
    command.addOption(flag);
    command.on(`option:${flag.name()}`, (text?: string | null) => {
      requireSolverAfter([key]);
      const target = option.scope === "solver" ? nextSolver : values;
      const before = target[key];
      target[key] = parseValue(option, text ?? "", before);
      // A user who gives two checkers or two objectives expects both to count, so the last must not silently win.
      const takesOne =
        option.scope === "work" && key !== "problem" && [TEXT, PATTERN, COMMAND].some((type) => type === option.type);
      if (takesOne && before !== undefined && before !== target[key])
        throw new SolvepoolError(`${flagName(option)} takes one value, and is given both ${before} and ${target[key]}`);
      if (key !== "solver" && key !== "cmd") return;
      solvers.push(nextSolver);
      nextSolver = {};
    });
    if (!option.opposite) continue;
    const opposite = new Flag(option.opposite, `undoes ${flagName(option)}`).helpGroup(heading);
    command.addOption(opposite).on(`option:${opposite.name()}`, () => {
      values[key] = !option.type.parse("");
    });
  }
  // The flags of related commands are declared but hidden, so that their error can name the command that takes them.
  for (const [, option, error] of refusedOptions(name, true)) {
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

/** Returns the URL of `--redis`. A flag without a value takes it from the environment. */
export function takeRedisUrl(flag: string | undefined): string {
  const url = flag || process.env[REDIS_VARIABLE];
  // The URL may hold a password. Solvers inherit the environment, and what they print can end up in a report.
  delete process.env[REDIS_VARIABLE];
  if (flag && existsSync(flag)) throw new SolvepoolError(`--redis takes ${flag} for its URL; put it after the paths`);
  if (!url) throw new SolvepoolError(`give --redis a URL, or set ${REDIS_VARIABLE}`);
  return url;
}
