// When two tokens match: by the user's flags, or by those of Kattis's default validator.
import { SolvepoolError } from "../../core/errors.ts";
import { isDecimal } from "../../core/numbers.ts";
import type { TokenOptions } from "../../core/options.ts";
import { quoted } from "../../core/words.ts";

export interface TokenRules {
  /** Which letters are compared without regard to case. */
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
  for (let index = 0; index < flags.length; index++) {
    const flag = flags[index];
    const tolerance = /^float_(?:(absolute|relative)_)?tolerance$/.exec(flag);
    if (flag === "case_sensitive") rules.folds = undefined;
    else if (flag === "space_change_sensitive") rules.spaceSensitive = true;
    else if (!tolerance) throw new SolvepoolError(`the default validator has no flag ${quoted(flag)}`);
    else if (!isDecimal(flags[++index] ?? "")) throw new SolvepoolError(`${flag} must be followed by a number`);
    else {
      if (tolerance[1] !== "relative") rules.absoluteTolerance = Number(flags[index]);
      if (tolerance[1] !== "absolute") rules.relativeTolerance = Number(flags[index]);
    }
  }
  return rules;
}

/** The flags under "" are the package's default. An instance from outside the package is judged as a secret test. */
export function flagsForGroup(kattisFlags: Record<string, string[]>, testGroup = "secret"): string[] {
  return kattisFlags[Object.hasOwn(kattisFlags, testGroup) ? testGroup : ""];
}

/** The rules for a test group. The user's options override a package's flags. */
export function resolveTokenRules(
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

const CASE_FOLDS = {
  ascii: (token: string): string => token.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  all(token: string): string {
    const text = Buffer.from(token, "latin1").toString();
    return text.includes("\ufffd") ? CASE_FOLDS.ascii(token) : text.toLowerCase().toUpperCase();
  },
};

/** A double cannot tell long integers apart. */
const LONG_INTEGER = /^[+-]?\d{16,300}$/;

function distance(given: string, wanted: string, { isKattis }: TokenRules): number {
  const isExact = !isKattis && LONG_INTEGER.test(given) && LONG_INTEGER.test(wanted);
  return Math.abs(isExact ? Number(BigInt(given) - BigInt(wanted)) : Number(given) - Number(wanted));
}

/** Whether two unequal tokens match anyway. They are Latin-1, so that bytes which are not valid text still differ. */
export function tokensMatch(given: string, wanted: string, rules: TokenRules): boolean {
  const { absoluteTolerance, relativeTolerance, folds } = rules;
  if ((absoluteTolerance ?? relativeTolerance) !== undefined && isDecimal(wanted) && isDecimal(given)) {
    const error = distance(given, wanted, rules);
    const allowed = Math.max(absoluteTolerance ?? 0, (relativeTolerance ?? 0) * Math.abs(Number(wanted)));
    return Number.isFinite(error) && error <= allowed;
  }
  return folds !== undefined && CASE_FOLDS[folds](given) === CASE_FOLDS[folds](wanted);
}

/** The flag to suggest to the user, if one would probably make these two tokens match. */
export function suggestFlag(given: string, wanted: string, rules: TokenRules): string | undefined {
  if (rules.isKattis) return undefined;
  if (!isDecimal(wanted)) return tokensMatch(given, wanted, { folds: "all" }) ? "--ignore-case" : undefined;
  const isNear =
    /[.e]/i.test(given + wanted) && tokensMatch(given, wanted, resolveTokenRules(undefined, "", { tolerance: 1e-3 }));
  return isNear && rules.absoluteTolerance === undefined ? "--tolerance" : undefined;
}
