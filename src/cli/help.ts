// `--help` on one screen: the everyday flags, and only the names of the others.
import type { Command, Help } from "commander";
import { HELP_GROUPS } from "../core/option-table.ts";

const WIDTH = 80;

export function briefHelp(command: Command, helper: Help): string {
  const all = helper.visibleOptions(command).filter(({ long }) => long !== "--help");
  const everyday = all.filter(({ helpGroupHeading }) => helpGroupHeading === `${HELP_GROUPS[0]}:`);
  const items = [
    ...helper.visibleArguments(command).map((own) => [helper.argumentTerm(own), own.description]),
    ...everyday.map(({ flags, description }) => [flags, description]),
  ];
  const width = Math.max(...items.map(([term]) => term.length));
  const names = all.filter((option) => !everyday.includes(option)).map(({ long }) => long);
  const more = helper.boxWrap(
    `More flags, which \`solvepool help ${command.name()}\` explains: ${names.join(" ")}`,
    WIDTH,
  );
  return [
    `Usage: ${helper.commandUsage(command)}\n${command.description()}`,
    `${items.map(([term, text]) => helper.formatItem(term, width, text, helper)).join("\n")}\n`,
    ...(names.length > 0 ? [`${more}\n`] : []),
  ].join("\n");
}
