// Compares an answer with the reference answer, token by token, with the options of Kattis's default validator.
import { asBuffer, decodeSavedText, sameBytes } from "../../core/bytes.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { isDecimal } from "../../core/numbers.ts";
import { ACCEPTED, type Judgement, wrongAnswer } from "../../core/verdict.ts";
import { quoted } from "../../core/words.ts";
import type { Checker } from "../parts.ts";

export interface TokenRules {
  caseSensitive: boolean;
  spaceSensitive?: boolean;
  absoluteTolerance?: number;
  relativeTolerance?: number;
}

export function parseKattisFlags(flags: string[]): TokenRules {
  const rules: TokenRules = { caseSensitive: false };
  for (let at = 0; at < flags.length; at++) {
    const flag = flags[at];
    const tolerance = /^float_(?:(absolute|relative)_)?tolerance$/.exec(flag);
    if (flag === "case_sensitive") rules.caseSensitive = true;
    else if (flag === "space_change_sensitive") rules.spaceSensitive = true;
    else if (!tolerance) throw new SolvepoolError(`the default validator has no flag ${quoted(flag)}`);
    else if (!isDecimal(flags[++at] ?? "")) throw new SolvepoolError(`${flag} must be followed by a number`);
    else {
      if (tolerance[1] !== "relative") rules.absoluteTolerance = Number(flags[at]);
      if (tolerance[1] !== "absolute") rules.relativeTolerance = Number(flags[at]);
    }
  }
  return rules;
}

const foldAscii = (token: string): string => token.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

function matches(given: string, wanted: string, rules: TokenRules): boolean {
  if (given === wanted) return true;
  const { absoluteTolerance, relativeTolerance } = rules;
  if ((absoluteTolerance ?? relativeTolerance) !== undefined && isDecimal(wanted) && isDecimal(given)) {
    const error = Math.abs(Number(given) - Number(wanted));
    const allowed = Math.max(absoluteTolerance ?? 0, (relativeTolerance ?? 0) * Math.abs(Number(wanted)));
    return Number.isFinite(error) && error <= allowed;
  }
  return !rules.caseSensitive && foldAscii(given) === foldAscii(wanted);
}

/** A character for each byte, so that bytes which are no valid text still differ. A marked encoding is forgiven. */
function asCharacters(bytes: Uint8Array): string {
  const marked = /^(efbbbf|fffe|feff)/.test(asBuffer(bytes).toString("hex", 0, 3));
  return (marked ? Buffer.from(decodeSavedText(bytes)) : asBuffer(bytes)).toString("latin1");
}

const shown = (token: string): string => quoted(Buffer.from(token.slice(0, 200), "latin1").toString());

export function compareTokens(output: Uint8Array, reference: Uint8Array, rules: TokenRules): Judgement {
  if (sameBytes(output, reference)) return ACCEPTED;
  const pattern = rules.spaceSensitive ? /[^ \t-\r]+|[ \t-\r]+/g : /[^ \t-\r]+/g;
  const text = asCharacters(output);
  const [givenTokens, wantedTokens] = [text.matchAll(pattern), asCharacters(reference).matchAll(pattern)];
  for (let count = 1; ; count++) {
    const [given, wanted] = [givenTokens.next().value, wantedTokens.next().value];
    if (!given) return wanted ? wrongAnswer(`the answer ends before token ${count}, ${shown(wanted[0])}`) : ACCEPTED;
    if (wanted && matches(given[0], wanted[0], rules)) continue;
    let line = 1;
    for (let at = text.indexOf("\n"); at >= 0 && at < given.index; at = text.indexOf("\n", at + 1)) line++;
    const expected = wanted ? `should be ${shown(wanted[0])}` : "but the answer should have ended";
    return wrongAnswer(`token ${count}, on line ${line}, is ${shown(given[0])}, ${expected}`);
  }
}

/** The flags under "" are the package's own. */
export function flagsOfGroup(kattisFlags: Record<string, string[]>, testGroup = ""): string[] {
  return kattisFlags[Object.hasOwn(kattisFlags, testGroup) ? testGroup : ""];
}

export function tokenChecker(kattisFlags?: Record<string, string[]>): Checker {
  return {
    reference: "required",
    check(_instance, answer, { reference, testGroup }) {
      const rules = kattisFlags ? parseKattisFlags(flagsOfGroup(kattisFlags, testGroup)) : { caseSensitive: true };
      return compareTokens(answer, reference as Uint8Array, rules);
    },
  };
}
