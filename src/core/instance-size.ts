// Reads an instance's first lines: for its size n, where its problem does not say how to find that, and for features.
import { asBuffer, NEWLINE } from "./bytes.ts";

const HEAD_BYTES = 65_536;
const COMMENT = /^(?:\xef\xbb\xbf)?[ \t]*(?:c(?!\S)|#|%|\/\/|COMMENT\b)/;
const COMMENT_LINES = new RegExp(`${COMMENT.source}.*`, "gm");
const HEADER = /^(?:\xef\xbb\xbf)?[ \t]*(?:p[ \t]+[A-Za-z]\w*[ \t]+|DIMENSION[ \t]*:?[ \t]*)(\d{1,15})(?!\S)/m;
const INTEGER = /(?:^|[\s,;]|^\xef\xbb\xbf)([+-]?\d{1,15})(?=$|[\s,;])/;

/** Finds the start of the first line that is neither empty nor a comment. A formula can have megabytes of comments. */
function afterComments(bytes: Buffer): number {
  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
    const opening = bytes.toString("latin1", start, Math.min(end, start + 20));
    if (!COMMENT.test(opening) && (end - start > 20 || opening.trim() !== "")) break;
    start = end + 1;
  }
  return start;
}

const CLAUSES = /^(?:\s*(?:h|\d+)(?:[ \t]+-?[1-9]\d*)+[ \t]+0(?=\s|$)){1,20}/;

/** Detects a WCNF file without a `p` line. It starts with a hard clause or a soft clause's weight, and gives no n. */
const startsWithClauses = (head: string): boolean => /h|-.*\n|\n.*-/s.test(CLAUSES.exec(head)?.[0].trim() ?? "");

/** Takes n from DIMACS's `p` line or TSPLIB's `DIMENSION`, or else from the first integer outside a comment. */
export function guessInstanceSize(input: Uint8Array): number | undefined {
  const bytes = asBuffer(input);
  const start = afterComments(bytes);
  const head = bytes.toString("latin1", start, start + HEAD_BYTES);
  // Most instances start with their n, and need no search.
  const match = /^\s*\d/.test(head)
    ? INTEGER.exec(head)
    : (HEADER.exec(head) ?? INTEGER.exec(head.replace(COMMENT_LINES, "")));
  return !match || startsWithClauses(head) ? undefined : Number(match[1]);
}

const NUMBER = /(?<=^|[\s,;]|^\xef\xbb\xbf)[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?=$|[\s,;])/g;

/** The first numbers outside comments. There are fewer than `count` if the instance's head has no more. */
export function firstNumbers(input: Uint8Array, count: number): number[] {
  const bytes = asBuffer(input);
  const start = afterComments(bytes);
  const head = bytes.toString("latin1", start, start + HEAD_BYTES).replace(COMMENT_LINES, "");
  const numbers: number[] = [];
  for (const [text] of head.matchAll(NUMBER)) if (numbers.push(Number(text)) === count) break;
  return numbers;
}
