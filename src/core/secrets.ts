// Commands are stored in run folders and shown in reports, which people publish. So a command with a secret is refused.
import { SolvepoolError } from "./errors.ts";

const SECRET_NAME =
  "(?:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|(?:api|access|private|secret|license)[_-]?key|_(?:pass|pwd|pat))";
/** These have other uses too, so the value must also look generated. */
const DOUBTFUL_NAME = "(?:key|pass|pwd|auth)";

/** A variable, a placeholder, a flag and a value of up to four characters are no secrets. */
const LITERAL_VALUE = String.raw`\\?["']?(?![$\`-]|\{[\w.-]+})[^\s"';\\]{5}`;
const GENERATED_VALUE = String.raw`\\?["']?(?=[\w-]*\d)(?=[\d-]*[a-z])\w[\w-]{7,}(?![\w./-])`;

/** As in `NAME=value`, `"name": "value"`, `Header: Bearer value` and `--name value`. */
const ASSIGNS = String.raw`(?:=|\\?["']?:\s*(?:(?:bearer|basic|token)\s+|(?!\s|bearer|basic|token)))`;
const named = (name: string, value: string): RegExp =>
  new RegExp(String.raw`(?<![\w./-])([\w.-]{0,60}${name})(?:${ASSIGNS}|(?<=(?<!\w)-[\w-]{1,80})\s+)${value}`, "i");

/** Each with what it finds, in words. The group is a name that is safe to show. */
const SIGNS: [RegExp, string][] = [
  [named(SECRET_NAME, LITERAL_VALUE), "the value of"],
  [named(DOUBTFUL_NAME, GENERATED_VALUE), "the value of"],
  [new RegExp(String.raw`\s(-u|--user)[ =]["']?[^\s:]+:${GENERATED_VALUE}`, "i"), "the password of"],
  [/:\/\/[^\s:/@]*:(?!\$|\d+(?:[/\s]|$))\S+@/, "the password in a URL"],
  [/\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|xox[abp]-|sk-|AKIA)(?=[\w-]*\d)[\w-]{16,}/, "an access token"],
];

export const isSecretName = (name: string): boolean =>
  new RegExp(`(${SECRET_NAME}|_${DOUBTFUL_NAME})$`, "i").test(name);

/** The shell has put in the value of a variable that is named like a secret. */
function variableIn(text: string): string | undefined {
  const isSecret = new RegExp(`${SECRET_NAME}=(?!/).{8}|_${DOUBTFUL_NAME}=(?!/).{16}`, "i");
  return Object.entries(process.env).find(
    ([name, value = ""]) => text.includes(value) && isSecret.test(`${name}=${value.replaceAll("=", " ")}`),
  )?.[0];
}

function secretIn(text: string): string | undefined {
  const [pattern, kind] = SIGNS.find(([sign]) => sign.test(text)) ?? [];
  if (pattern) return `${kind} ${pattern.exec(text)?.[1] ?? ""}`.trim();
  const variable = variableIn(text);
  return variable && `the value of $${variable}`;
}

/** Where a command lacks its quotes, its words are taken for flags and paths, which an error then repeats. */
export const withoutSecrets = (message: string, words: string[]): string =>
  words.filter(secretIn).reduce((text, word) => text.replaceAll(word, "<secret>"), message);

export function requireNoSecret(text: string): void {
  const found = secretIn(text);
  if (!found) return;
  throw new SolvepoolError(
    `${found} looks like a secret, and commands are kept in the run folder and its reports; export it in the environment, which programs inherit, or hand it on with sh -c 'program "$NAME"'`,
  );
}
