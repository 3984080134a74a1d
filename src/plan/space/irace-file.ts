// A parameter file in irace's format: lines of `name "switch" type (domain) | condition`, and then perhaps the sections
// [forbidden] and [global].

import { split } from "shlex";
import { SolvepoolError, tryTo, withErrorPlace } from "../../core/errors.ts";
import { readSavedFile } from "../../core/files.ts";
import { parseDecimal } from "../../core/numbers.ts";
import type { Choice, Parameter, Range, Space } from "../../core/space/space.ts";
import { MIB } from "../../core/units.ts";
import { quoted, quotedLine } from "../../core/words.ts";
import { readExpression } from "./r-syntax.ts";

const LARGEST_FILE = MIB;
const [DEFAULT_DIGITS, MOST_DIGITS] = [4, 15];

interface Line {
  text: string;
  place: string;
}

export const shellWords = (text: string): string[] =>
  tryTo(`split ${quoted(text)} as a shell would`, () => split(text));

const unquoted = (text: string): string => text.replace(/^(["'])(.*)\1$/s, "$2");

/** Splits the bracketed list at the start of the text at its commas. Also returns the text after the list. */
function splitDomain(text: string): [items: string[], rest: string] {
  const items = [""];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"]*"|(?<=[(,]\s{0,99})'[^']*'|./gs)) {
    if (token === '"') throw new SolvepoolError("a quote in its values is not closed");
    if (token === ")" && --depth === 0) return [items.map((item) => item.trim()), text.slice(index + 1).trim()];
    if (token === "(" && depth++ === 0) continue;
    if (token === "," && depth === 1) items.push("");
    else items[items.length - 1] += token;
  }
  throw new SolvepoolError("the bracket around its values is not closed");
}

function parseChoice(kind: Choice["kind"], items: string[]): Choice {
  if (items.includes("")) throw new SolvepoolError('a value is missing; an empty one is written as ""');
  const mergeTrails = items.find((item) => !/^("[^"]*"|'[^']*'|[^\s"]+)$/.test(item));
  if (mergeTrails) throw new SolvepoolError(`${quoted(mergeTrails)} needs a comma, or quotes if it is one value`);
  const values = items.map(unquoted);
  if (new Set(values).size === values.length) return { kind, values };
  throw new SolvepoolError(
    `the value ${quoted(`${values.find((value, index) => values.indexOf(value) < index)}`)} is listed twice`,
  );
}

function parseRange(type: string, items: string[], names: string[], decimals: number): Range {
  if (items.length !== 2 || items.includes("")) throw new SolvepoolError("a range has two ends, as in (1, 10)");
  const [low, high] = items.map(unquoted).map((item) => parseDecimal(item) ?? readExpression(item, names));
  const kind = type.startsWith("i") ? "integer" : "real";
  for (const end of [low, high]) {
    if (typeof end === "object") continue;
    if (typeof end !== "number") throw new SolvepoolError(`the end ${end} of its range is not a number`);
    if (kind === "integer" && !Number.isInteger(end))
      throw new SolvepoolError(`the end ${end} of its range is not an integer; the type r is for reals`);
    if (Number(end.toFixed(decimals)) !== end)
      throw new SolvepoolError(
        `${end} has more than ${decimals} decimals; allow more with a line digits = N after [global]`,
      );
  }
  return { kind, low, high, isLog: type.endsWith("log"), decimals };
}

const nameIn = (text: string): string => /^[^\s"']*/.exec(text)?.[0] ?? "";

function parseParameter({ text, place }: Line, names: string[], decimals: number): Parameter {
  const [, name, prefix, type, tail] =
    /^([\w.]+)\s*("[^"]*"|'[^']*')\s*([^\s(]*(?:(?<=,)\s*log)?)\s*(.*)$/s.exec(text) ?? [];
  if (name === undefined)
    throw new SolvepoolError(
      `${quotedLine(text)} does not start with a name and a quoted switch, as in: k "--k " i (1, 10)`,
    );
  return withErrorPlace(name, () => {
    if (!/^[A-Za-z][\w.]{0,59}$/.test(name))
      throw new SolvepoolError("a name starts with a letter, and has up to 60 characters");
    if (!/^([co]|[ir](,\s*log)?)$/.test(type))
      throw new SolvepoolError(`${quoted(type)} is not a type; there are c, o, i, r, i,log and r,log`);
    if (!tail.startsWith("(")) throw new SolvepoolError("its values must follow its type, in brackets");
    const [items, rest] = splitDomain(tail);
    if (!/^($|[#|])/.test(rest))
      throw new SolvepoolError(`${quoted(rest)} follows its values; a condition starts with |`);
    const domain = /^[co]$/.test(type)
      ? parseChoice(type === "c" ? "choice" : "ordered", items)
      : parseRange(type, items, names, decimals);
    // Each switch is split once here, so that no setting turns out unusable in the middle of a search.
    for (const value of "values" in domain ? domain.values : [""]) shellWords(unquoted(prefix) + value);
    const condition = rest.startsWith("|") ? readExpression(rest.slice(1), names) : undefined;
    return { name, prefix: unquoted(prefix), ...domain, condition, place };
  });
}

function parseDigits({ text }: Line): number {
  const digits = Number(/^digits\s*=\s*(\d+)\s*(#.*)?$/.exec(text)?.[1]);
  if (digits >= 1 && digits <= MOST_DIGITS) return digits;
  throw new SolvepoolError(`[global] takes only digits = N, from 1 to ${MOST_DIGITS}, and not ${quotedLine(text)}`);
}

function readSections(path: string, cwd: string): Record<"parameters" | "forbidden" | "global", Line[]> {
  const whole = readSavedFile(path, cwd, "parameter file", LARGEST_FILE);
  const sections: ReturnType<typeof readSections> = { parameters: [], forbidden: [], global: [] };
  let section = sections.parameters;
  for (const [index, line] of whole.split(/\r\n?|\n/).entries()) {
    const [text, place] = [line.trim(), `${path}, line ${index + 1}`];
    const heading = /^\[(forbidden|global)]\s*(#.*)?$/.exec(text)?.[1];
    if (heading) section = sections[heading as "forbidden" | "global"];
    else if (text.startsWith("["))
      throw new SolvepoolError(`${place}: the sections are [forbidden] and [global], not ${quoted(text)}`);
    else if (text !== "" && !text.startsWith("#")) section.push({ text, place });
  }
  if (sections.parameters.length > 0) return sections;
  throw new SolvepoolError(`${path} has no parameter; each has a line such as: k "--k " i (1, 10)`);
}

/** `others` names the parameters from `--param`. They follow the file's, and its expressions may use them too. */
export function readIraceFile(path: string, cwd: string, others: string[]): Omit<Space, "order"> {
  const sections = readSections(path, cwd);
  const decimals =
    sections.global.map((line) => withErrorPlace(line.place, () => parseDigits(line))).at(-1) ?? DEFAULT_DIGITS;
  const names = [...sections.parameters.map(({ text }) => nameIn(text)), ...others];
  return {
    parameters: sections.parameters.map((line) =>
      withErrorPlace(line.place, () => parseParameter(line, names, decimals)),
    ),
    forbidden: sections.forbidden.map(({ text, place }) => ({
      rule: withErrorPlace(place, () => readExpression(text, names)),
      place,
    })),
  };
}
