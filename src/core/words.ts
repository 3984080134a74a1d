// Helpers for the text of messages: counts, lists, quotations, and command lines that can be pasted into a shell.

/** Puts commas between thousands. `toLocaleString` would load locale data, which costs more than solving a sample. */
export function formatThousands(value: number): string {
  return String(value).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ",");
}

/** Writes a count with its noun: "1 task", "1,200 tasks". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatThousands(count)} ${count === 1 ? noun : plural}`;
}

/** Joins items as in a sentence: "a", "a and b", "a, b and c". */
export function listed(items: readonly (string | number)[], conjunction = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** Lists at most `most` entries, of which the last counts the rest: "a, b and 7 more". */
export function listedBriefly(items: readonly string[], most = 5): string {
  return listed(
    items.length > most ? [...items.slice(0, most - 1), `${formatThousands(items.length - most + 1)} more`] : items,
  );
}

/** Drops the remarks that are false, undefined or empty, so that each can be written as `condition && text`. */
export function compact(...remarks: (string | false | undefined)[]): string[] {
  return remarks.filter((remark): remark is string => Boolean(remark));
}

/** Writes a noun with its names: "team 3", "teams 3 and 4". */
export function nounWithNames(noun: string, names: readonly (string | number)[]): string {
  return `${noun}${names.length === 1 ? "" : "s"} ${listed(names)}`;
}

export function withSeed(solver: string, seed: number | undefined): string {
  return seed === undefined ? solver : `${solver} with seed ${seed}`;
}

export function shortened(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
}

export function quoted(text: string): string {
  return JSON.stringify(shortened(text, 32));
}

/** Quotes a line of a user's file or of a solver's output, which may be longer than what `quoted` keeps. */
export const quotedLine = (line: string): string => JSON.stringify(shortened(line.trim(), 100));

/** Makes users' text safe for a terminal: control characters are spelled out. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}

export function printableLines(text: string): string {
  return text.replaceAll("\t", "  ").split(/\r?\n/).map(printable).join("\n");
}

const inQuotes = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Quotes a word for a shell. A word with a control character is written through `printf`, so it is safe to print. */
function shellWord(word: string): string {
  if (printable(word) === word) return /^[\w@%+=:,./-]+$/.test(word) ? word : inQuotes(word);
  const octal = (text: string): string =>
    [...new TextEncoder().encode(text)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  const format = word.replace(/^-|[%\\']|[^ -~]/gu, (character) =>
    character < "~" || printable(character) !== character ? octal(character) : character,
  );
  // The shell drops the newlines at the end of what a command prints.
  return word.endsWith("\n") ? `$${inQuotes(format)}` : `"$(printf ${inQuotes(format)})"`;
}

export const shellLine = (words: string[]): string => words.map(shellWord).join(" ");

/** A solvepool command for the user to paste. If solvepool was started through npm, it may not be on the PATH. */
export function solvepoolCommand(words: string[]): string {
  const isThroughNpm = /^["']?solvepool\b/.test(process.env.npm_lifecycle_script ?? "");
  return shellLine([...(isThroughNpm ? ["npx"] : []), "solvepool", ...words]);
}

/** Joins words for `--cmd` or `--start`. solvepool's own splitting takes braces and control characters literally. */
export const wordLine = (words: string[]): string =>
  words.map((word) => (/^[\w@%+=:,./{}-]+$/.test(word) ? word : inQuotes(word))).join(" ");

/** Writes a setting as `--start` takes it, such as `hot=1 rounds=2`. */
export const formatSetting = (setting: Record<string, unknown>): string =>
  wordLine(Object.entries(setting).map(([name, value]) => `${name}=${value}`));

/** Puts `./` before a path that starts with a dash, so that a command does not take it for a flag. */
export function pathArgument(path: string): string {
  return path.startsWith("-") ? `./${path}` : path;
}

/** Escapes a text for use in a regular expression. */
export const escapeRegExp = (text: string): string => text.replace(/[^\w/]/g, "\\$&");

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
