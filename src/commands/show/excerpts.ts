// Cuts excerpts that fit a terminal from text of any size. Only the bytes that are shown are decoded, and control
// characters are spelled out.
import { asBuffer, CARRIAGE_RETURN, lineNumberAt, NEWLINE } from "../../core/bytes.ts";
import { printable } from "../../core/words.ts";

const CONTEXT_LINES = 3;
/** When the start of a long line is cut off, this many bytes stay before the marked place. */
const LEAD_BYTES = 16;

const isInsideCharacter = (byte: number): boolean => (byte & 0xc0) === 0x80;

/** Decodes a range of UTF-8. If `start` is inside a character, the rest of that character is skipped. */
function printableSlice(bytes: Buffer, start: number, end: number): string {
  let from = start;
  while (from < end && from < start + 3 && isInsideCharacter(bytes[from])) from++;
  return printable(bytes.toString("utf8", from, end).replaceAll("\t", " ").replaceAll("\ufeff", "\\u{feff}"));
}

/** Reads the line at `start`, less its first `skipped` bytes and cut to `width`. `next` is where the next begins. */
function readLine(bytes: Buffer, start: number, skipped: number, width: number): { text: string; next: number } {
  const newline = bytes.indexOf(NEWLINE, start);
  const next = newline < 0 ? bytes.length : newline + 1;
  const end = newline < 0 ? next : newline - (bytes[newline - 1] === CARRIAGE_RETURN && newline > start ? 1 : 0);
  const from = Math.min(start + skipped, end);
  const characters = [
    ...((from > start ? "…" : "") + printableSlice(bytes, from, Math.min(end, from + 4 * width + 4))),
  ];
  return {
    text: characters.length > width ? `${characters.slice(0, width - 1).join("")}…` : characters.join(""),
    next,
  };
}

/** An ellipsis follows the lines if the text goes on, or if it is only the head of a file (`isWhole` is false). */
export function firstLines(text: Uint8Array, count: number, width: number, isWhole = true): string[] {
  const bytes = asBuffer(text);
  const lines: string[] = [];
  let start = 0;
  while (start < bytes.length && lines.length < count) {
    const line = readLine(bytes, start, 0, width);
    lines.push(line.text);
    start = line.next;
  }
  return start < bytes.length || !isWhole ? [...lines, "…"] : lines;
}

function startOfLineAt(bytes: Buffer, offset: number): number {
  return offset === 0 ? 0 : bytes.lastIndexOf(NEWLINE, offset - 1) + 1;
}

function startOfLastLines(bytes: Buffer, count: number): number {
  let start = bytes.length;
  for (let line = 0; line < count && start > 0; line++) start = startOfLineAt(bytes, start - 1);
  return start;
}

/** The last `count` lines. Up to `leading` of the first lines come before them, and an ellipsis marks any gap. */
export function lastLines(text: Uint8Array, count: number, width: number, leading = 0): string[] {
  const start = startOfLastLines(asBuffer(text), count);
  return [...firstLines(text.subarray(0, start), leading, width), ...firstLines(text.subarray(start), count, width)];
}

/** A position in a text, to be marked with a caret. */
interface Place {
  bytes: Buffer;
  offset: number;
}

/** Numbers the lines around a place. `rest` has the place's line, a row with the caret, and the lines that follow. */
function excerptAround({ bytes, offset }: Place, width: number): { before: string[]; rest: string[] } {
  const lineStart = startOfLineAt(bytes, offset);
  const number = lineNumberAt(bytes, lineStart);
  const digits = `${number + CONTEXT_LINES}`.length;
  const room = width - digits - 2;
  const fits =
    offset - lineStart < room && [...printableSlice(bytes, lineStart, offset)].length < room - LEAD_BYTES / 2;
  const skipped = fits ? 0 : Math.max(offset - lineStart - Math.min(LEAD_BYTES, room >> 1), 0);
  const row = (line: number, text: string): string => `${`${line}`.padStart(digits)}: ${text}`;
  const before: string[] = [];
  for (let start = lineStart; start > 0 && before.length < CONTEXT_LINES; ) {
    start = startOfLineAt(bytes, start - 1);
    before.unshift(row(number - before.length - 1, readLine(bytes, start, skipped, room).text));
  }
  let { text, next } = readLine(bytes, lineStart, skipped, room);
  const lead = [...printableSlice(bytes, lineStart + skipped, offset)].length + (skipped > 0 ? 1 : 0);
  const caret = `${" ".repeat(digits + 2 + Math.min(lead, room - 1))}^`;
  const rest = [row(number, lineStart === bytes.length ? "(end)" : text), caret];
  for (let line = 1; line <= CONTEXT_LINES && next < bytes.length; line++) {
    ({ text, next } = readLine(bytes, next, skipped, room));
    rest.push(row(number + line, text));
  }
  return { before, rest: next < bytes.length ? [...rest, "…"] : rest };
}

/** Lays out excerpts of two texts beside each other, with their places on the same row. */
export function sideBySide(places: [Place, Place], headings: [string, string], width: number): string[] {
  const sides = places.map((place) => excerptAround(place, Math.floor((width - 3) / 2)));
  const above = Math.max(...sides.map(({ before }) => before.length));
  const [left, right] = sides.map(({ before, rest }, side) => [
    headings[side],
    ...new Array<string>(above - before.length).fill(""),
    ...before,
    ...rest,
  ]);
  const leftWidth = Math.max(...left.map((line) => [...line].length));
  return Array.from({ length: Math.max(left.length, right.length) }, (_, row) => {
    const leftText = left[row] ?? "";
    return `${leftText}${" ".repeat(leftWidth - [...leftText].length)} | ${right[row] ?? ""}`.trimEnd();
  });
}
