// Compares an answer with the reference answer, token by token.
import { asBuffer, lineNumberAt, NEWLINE, SPACE, sameBytes } from "../../core/bytes.ts";
import type { TokenOptions } from "../../core/options.ts";
import { decodeSavedText } from "../../core/saved-encoding.ts";
import { ACCEPTED, acceptedWith, type Judgement, wrongAnswer } from "../../core/verdict.ts";
import { quoted } from "../../core/words.ts";
import type { Checker } from "../parts.ts";
import { resolveTokenRules, suggestFlag, type TokenRules, tokensMatch } from "./token-rules.ts";

/** Longer tokens are not turned into strings, and match only if their bytes are equal. */
const MAX_TOKEN_TEXT = 2 ** 28;

const isBlank = (byte: number): boolean => byte === SPACE || (byte >= 9 && byte <= 13);

/** A cursor over a text: the current token and the blanks before it. The token is empty at the end of the text. */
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

  /** The length of the prefix that the two tokens have in common. */
  commonPrefixLength(other: Token): number {
    const most = Math.min(this.end - this.start, other.end - other.start);
    let shared = 0;
    while (shared < most && this.bytes[this.start + shared] === other.bytes[other.start + shared]) shared++;
    return shared;
  }
}

interface Difference {
  in: "token" | "blanks" | "line breaks";
  /** The token's number, from 1. */
  count: number;
  given: Token;
  wanted: Token;
}

const hasByteOrderMark = (bytes: Uint8Array): boolean =>
  /^(efbbbf|fffe|feff)/.test(asBuffer(bytes).toString("hex", 0, 3));

/** If the bytes start with a byte-order mark, decodes them to UTF-8 without it. */
export function decodeIfMarked(bytes: Uint8Array): Buffer {
  return hasByteOrderMark(bytes) ? Buffer.from(decodeSavedText(bytes)) : asBuffer(bytes);
}

function areEquivalent(given: Token, wanted: Token, rules: TokenRules): boolean {
  const [length, otherLength] = [given.end - given.start, wanted.end - wanted.start];
  if (length === otherLength && given.commonPrefixLength(wanted) === length) return true;
  return Math.max(length, otherLength) < MAX_TOKEN_TEXT && tokensMatch(given.text, wanted.text, rules);
}

export function firstDifference(output: Uint8Array, reference: Uint8Array, rules: TokenRules): Difference | undefined {
  if (sameBytes(output, reference)) return undefined;
  const given = new Token(rules.isKattis ? asBuffer(output) : decodeIfMarked(output));
  const wanted = new Token(decodeIfMarked(reference));
  for (let count = 1; ; count++) {
    given.advance();
    wanted.advance();
    if (!areEquivalent(given, wanted, rules)) return { in: "token", count, given, wanted };
    if (rules.spaceSensitive && !sameBytes(given.blanks, wanted.blanks)) return { in: "blanks", count, given, wanted };
    if (given.isEnd) return undefined;
    if (rules.matchLines && given.lineBreaks !== wanted.lineBreaks) return { in: "line breaks", count, given, wanted };
  }
}

const tokenHead = ({ bytes, start, end }: Token, skipped = 0): Buffer =>
  bytes.subarray(start + skipped, Math.min(end, start + skipped + 200));
const quoteBytes = (bytes: Buffer): string => quoted(bytes.toString("utf8", 0, 200));

function describeDifference({ in: place, count, given, wanted }: Difference, rules: TokenRules): string {
  const lineNumber = ({ bytes, start }: Token): number => lineNumberAt(bytes, start);
  if (place === "line breaks") {
    return `token ${count}, ${quoteBytes(tokenHead(given))}, is on line ${lineNumber(given)}, should be on line ${lineNumber(wanted)}`;
  }
  if (place === "blanks") {
    const where = given.isEnd ? "at the end" : `before token ${count}, on line ${lineNumber(given)},`;
    return `the white space ${where} is ${quoteBytes(given.blanks)}, should be ${quoteBytes(wanted.blanks)}`;
  }
  if (given.isEnd) return `the answer ends before token ${count}, ${quoteBytes(tokenHead(wanted))}`;
  if (hasByteOrderMark(given.bytes)) return "the answer starts with a byte-order mark, which Kattis does not skip";
  // Long tokens are quoted from just before the place where they differ.
  const shared = given.commonPrefixLength(wanted);
  const skipped = shared > 24 ? shared - 8 : 0;
  const [givenText, wantedText] = [given, wanted].map(
    (token) => (skipped > 0 ? "…" : "") + quoteBytes(tokenHead(token, skipped)),
  );
  const expected = wanted.isEnd ? "but the answer should have ended" : `should be ${wantedText}`;
  const isShort = Math.max(given.end - given.start, wanted.end - wanted.start) < 200;
  const flag = isShort && suggestFlag(given.text, wanted.text, rules);
  return `token ${count}, on line ${lineNumber(given)}, is ${givenText}, ${expected}${flag ? `; see ${flag}` : ""}`;
}

export function compareTokens(output: Uint8Array, reference: Uint8Array, rules: TokenRules): Judgement {
  const difference = firstDifference(output, reference, rules);
  if (difference) return wrongAnswer(describeDifference(difference, rules));
  return rules.isKattis && hasByteOrderMark(reference)
    ? acceptedWith("the reference answer has a byte-order mark, which the package format forbids")
    : ACCEPTED;
}

/** A hash of an answer's tokens. It shows whether solvers agree where nothing checks their answers. */
export function hashTokens(answer: Uint8Array, { ignoreCase }: TokenOptions = {}): number {
  const token = new Token(decodeIfMarked(answer));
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
      compareTokens(answer, reference as Uint8Array, resolveTokenRules(kattisFlags, testGroup, options)),
  };
}
