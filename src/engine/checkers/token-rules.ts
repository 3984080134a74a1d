// When two tokens match: by the user's flags, or by those of Kattis's default validator.
import { SolvepoolError } from "../../core/errors.ts";
import { isDecimal } from "../../core/numbers.ts";
import type { TokenOptions } from "../../core/options.ts";
import { quoted } from "../../core/words.ts";

export interface TokenRules {
  /** The letters whose case does not count. */
  folds?: "ascii" | "all";
  spaceSensitive?: boolean;
  matchLines?: boolean;
  absoluteTolerance?: number;
  relativeTolerance?: number;
  /** Kattis reads an answer byte by byte, so a byte-order mark is a part of its first token. */
  isKattis?: boolean;
}

export function parseKattisFlags(flags: string[]): TokenRules {
  const rules: TokenRules = { folds: "ascii", isKattis: true };
  for (let at = 0; at < flags.length; at++) {
    const flag = flags[at];
    const tolerance = /^float_(?:(absolute|relative)_)?tolerance$/.exec(flag);
    if (flag === "case_sensitive") rules.folds = undefined;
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

/** The flags under "" are the package's own. An instance from outside the package is judged as a secret test. */
export function flagsForGroup(kattisFlags: Record<string, string[]>, testGroup = "secret"): string[] {
  return kattisFlags[Object.hasOwn(kattisFlags, testGroup) ? testGroup : ""];
}

/** The user's options go on top of a package's flags. */
export function tokenRulesOf(
  kattisFlags: Record<string, string[]> | undefined,
  testGroup: string | undefined,
  { tolerance, ignoreCase, matchLines }: TokenOptions = {},
): TokenRules {
  const rules = kattisFlags ? parseKattisFlags(flagsForGroup(kattisFlags, testGroup)) : {};
  if (ignoreCase) rules.folds = "all";
  if (matchLines) rules.matchLines = true;
  if (tolerance === undefined) return rules;
  // In binary, 0.500001 is a little more than 1e-6 from 0.5.
  const allowed = tolerance === 0 ? 0 : tolerance + Number.EPSILON;
  return { ...rules, absoluteTolerance: allowed, relativeTolerance: allowed };
}

const FOLDERS = {
  ascii: (token: string): string => token.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  all(token: string): string {
    const text = Buffer.from(token, "latin1").toString();
    return text.includes("\ufffd") ? FOLDERS.ascii(token) : text.toLowerCase().toUpperCase();
  },
};

/** A double cannot tell long integers apart. */
const LONG_INTEGER = /^[+-]?\d{16,300}$/;

function distance(given: string, wanted: string, { isKattis }: TokenRules): number {
  const isExact = !isKattis && LONG_INTEGER.test(given) && LONG_INTEGER.test(wanted);
  return Math.abs(isExact ? Number(BigInt(given) - BigInt(wanted)) : Number(given) - Number(wanted));
}

/** For tokens that are not the same. They have a character for each byte, so that bytes which are no text differ too. */
export function matches(given: string, wanted: string, rules: TokenRules): boolean {
  const { absoluteTolerance, relativeTolerance, folds } = rules;
  if ((absoluteTolerance ?? relativeTolerance) !== undefined && isDecimal(wanted) && isDecimal(given)) {
    const error = distance(given, wanted, rules);
    const allowed = Math.max(absoluteTolerance ?? 0, (relativeTolerance ?? 0) * Math.abs(Number(wanted)));
    return Number.isFinite(error) && error <= allowed;
  }
  return folds !== undefined && FOLDERS[folds](given) === FOLDERS[folds](wanted);
}

/** The flag that a user who sees these two tokens may be looking for. */
export function flagThatForgives(given: string, wanted: string, rules: TokenRules): string | undefined {
  if (rules.isKattis) return undefined;
  if (!isDecimal(wanted)) return matches(given, wanted, { folds: "all" }) ? "--ignore-case" : undefined;
  const isNear =
    /[.e]/i.test(given + wanted) && matches(given, wanted, tokenRulesOf(undefined, "", { tolerance: 1e-3 }));
  return isNear && rules.absoluteTolerance === undefined ? "--tolerance" : undefined;
}
