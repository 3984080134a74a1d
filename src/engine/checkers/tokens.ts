// Compares an answer with the reference answer, token by token.
import { asBuffer, lineNumberAt, NEWLINE, SPACE, sameBytes } from "../../core/bytes.ts";
import type { TokenOptions } from "../../core/options.ts";
import { decodeSavedText } from "../../core/saved-encoding.ts";
import { ACCEPTED, acceptedWith, type Judgement, wrongAnswer } from "../../core/verdict.ts";
import { quoted } from "../../core/words.ts";
import type { Checker } from "../parts.ts";
import { flagThatForgives, matches, type TokenRules, tokenRulesOf } from "./token-rules.ts";

/** Longer tokens match only if they are the same. */
const LONGEST_TEXT = 2 ** 28;

const isBlank = (byte: number): boolean => byte === SPACE || (byte >= 9 && byte <= 13);

/** A token, which is empty at the end of the text, and the blanks before it. */
class Token {
  blanksStart = 0;
  lineBreaks = 0;
  start = 0;
  end = 0;

  constructor(readonly bytes: Buffer) {}

  get isEnd(): boolean {
    return this.start === this.end;
  }

  get text(): string {
    return this.bytes.toString("latin1", this.start, this.end);
  }

  get blanks(): Buffer {
    return this.bytes.subarray(this.blanksStart, this.start);
  }

  advance(): void {
    const { bytes } = this;
    let at = this.end;
    this.blanksStart = at;
    this.lineBreaks = 0;
    for (; at < bytes.length && isBlank(bytes[at]); at++) if (bytes[at] === NEWLINE) this.lineBreaks++;
    this.start = at;
    while (at < bytes.length && !isBlank(bytes[at])) at++;
    this.end = at;
  }

  /** How many bytes the two begin with in common. */
  sharedWith(other: Token): number {
    const most = Math.min(this.end - this.start, other.end - other.start);
    let shared = 0;
    while (shared < most && this.bytes[this.start + shared] === other.bytes[other.start + shared]) shared++;
    return shared;
  }
}

export interface Difference {
  in: "token" | "blanks" | "line breaks";
  /** The number of the token. */
  count: number;
  given: Token;
  wanted: Token;
}

const isMarked = (bytes: Uint8Array): boolean => /^(efbbbf|fffe|feff)/.test(asBuffer(bytes).toString("hex", 0, 3));

/** As UTF-8, where a byte-order mark gives its encoding. */
export function unmarked(bytes: Uint8Array): Buffer {
  return isMarked(bytes) ? Buffer.from(decodeSavedText(bytes)) : asBuffer(bytes);
}

function areAlike(given: Token, wanted: Token, rules: TokenRules): boolean {
  const [length, otherLength] = [given.end - given.start, wanted.end - wanted.start];
  if (length === otherLength && given.sharedWith(wanted) === length) return true;
  return Math.max(length, otherLength) < LONGEST_TEXT && matches(given.text, wanted.text, rules);
}

export function firstDifference(output: Uint8Array, reference: Uint8Array, rules: TokenRules): Difference | undefined {
  if (sameBytes(output, reference)) return undefined;
  const given = new Token(rules.isKattis ? asBuffer(output) : unmarked(output));
  const wanted = new Token(unmarked(reference));
  for (let count = 1; ; count++) {
    given.advance();
    wanted.advance();
    if (!areAlike(given, wanted, rules)) return { in: "token", count, given, wanted };
    if (rules.spaceSensitive && !sameBytes(given.blanks, wanted.blanks)) return { in: "blanks", count, given, wanted };
    if (given.isEnd) return undefined;
    if (rules.matchLines && given.lineBreaks !== wanted.lineBreaks) return { in: "line breaks", count, given, wanted };
  }
}

const head = ({ bytes, start, end }: Token, skipped = 0): Buffer =>
  bytes.subarray(start + skipped, Math.min(end, start + skipped + 200));
const shown = (bytes: Buffer): string => quoted(bytes.toString("utf8", 0, 200));

function reasonOf({ in: place, count, given, wanted }: Difference, rules: TokenRules): string {
  const lineOf = ({ bytes, start }: Token): number => lineNumberAt(bytes, start);
  if (place === "line breaks") {
    return `token ${count}, ${shown(head(given))}, is on line ${lineOf(given)}, should be on line ${lineOf(wanted)}`;
  }
  if (place === "blanks") {
    const where = given.isEnd ? "at the end" : `before token ${count}, on line ${lineOf(given)},`;
    return `the white space ${where} is ${shown(given.blanks)}, should be ${shown(wanted.blanks)}`;
  }
  if (given.isEnd) return `the answer ends before token ${count}, ${shown(head(wanted))}`;
  if (isMarked(given.bytes)) return "the answer starts with a byte-order mark, which Kattis does not skip";
  // Of long tokens, the place where they differ.
  const shared = given.sharedWith(wanted);
  const skipped = shared > 24 ? shared - 8 : 0;
  const [own, theirs] = [given, wanted].map((token) => (skipped > 0 ? "…" : "") + shown(head(token, skipped)));
  const expected = wanted.isEnd ? "but the answer should have ended" : `should be ${theirs}`;
  const isShort = Math.max(given.end - given.start, wanted.end - wanted.start) < 200;
  const flag = isShort && flagThatForgives(given.text, wanted.text, rules);
  return `token ${count}, on line ${lineOf(given)}, is ${own}, ${expected}${flag ? `; see ${flag}` : ""}`;
}

export function compareTokens(output: Uint8Array, reference: Uint8Array, rules: TokenRules): Judgement {
  const difference = firstDifference(output, reference, rules);
  if (difference) return wrongAnswer(reasonOf(difference, rules));
  return rules.isKattis && isMarked(reference)
    ? acceptedWith("the reference answer has a byte-order mark, which the package format forbids")
    : ACCEPTED;
}

/** Equal for answers with the same tokens, to tell whether solvers agree where nothing else checks them. */
export function digestOfTokens(answer: Uint8Array, { ignoreCase }: TokenOptions = {}): number {
  const token = new Token(unmarked(answer));
  let hash = 0x811c9dc5;
  for (token.advance(); !token.isEnd; token.advance()) {
    for (let at = token.start; at < token.end; at++) {
      const byte = token.bytes[at];
      hash = Math.imul(hash ^ (ignoreCase && byte >= 65 && byte <= 90 ? byte + 32 : byte), 0x01000193);
    }
    hash = Math.imul(hash ^ SPACE, 0x01000193);
  }
  return hash;
}

export function tokenChecker(kattisFlags?: Record<string, string[]>, options?: TokenOptions): Checker {
  return {
    reference: "required",
    check: (_instance, answer, { reference, testGroup }) =>
      compareTokens(answer, reference as Uint8Array, tokenRulesOf(kattisFlags, testGroup, options)),
  };
}
