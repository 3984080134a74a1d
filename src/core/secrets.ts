// Commands are stored in run folders and shown in reports, which people publish. So a command with a secret is refused.
import { SolvepoolError } from "./errors.ts";

const SECRET_NAME =
  "(?:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|(?:api|access|private|secret|license)[_-]?key|_(?:pass|pwd|pat))";
/** These names have other uses too, so the value must also look generated. */
const DOUBTFUL_NAME = "(?:key|pass|pwd|auth)";

/** Matches a literal value. A variable, a placeholder, a flag and a value of up to four characters are no secrets. */
const LITERAL_VALUE = String.raw`\\?["']?(?![$\`-]|\{[\w.-]+})[^\s"';\\]{5}`;
const GENERATED_VALUE = String.raw`\\?["']?(?=[\w-]*\d)(?=[\d-]*[a-z])\w[\w-]{7,}(?![\w./-])`;

/** Matches what joins a name to its value in `NAME=value`, `"name": "value"` and `Header: Bearer value`. */
const ASSIGNS = String.raw`(?:=|\\?["']?:\s*(?:(?:bearer|basic|token)\s+|(?!\s|bearer|basic|token)))`;
/** Matches a name with its value, joined by ASSIGNS or as in `--name value`. */
const assignmentPattern = (name: string, value: string): RegExp =>
  new RegExp(String.raw`(?<![\w./-])([\w.-]{0,60}${name})(?:${ASSIGNS}|(?<=(?<!\w)-[\w-]{1,80})\s+)${value}`, "i");

/** The patterns of secrets, each with words for what it finds. A group captures a name that is safe to show. */
const SECRET_PATTERNS: [RegExp, string][] = [
  [assignmentPattern(SECRET_NAME, LITERAL_VALUE), "the value of"],
  [assignmentPattern(DOUBTFUL_NAME, GENERATED_VALUE), "the value of"],
  [new RegExp(String.raw`\s(-u|--user)[ =]["']?[^\s:]+:${GENERATED_VALUE}`, "i"), "the password of"],
  [/:\/\/[^\s:/@]*:(?!\$|\d+(?:[/\s]|$))\S+@/, "the password in a URL"],
  [/\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|xox[abp]-|sk-|AKIA)(?=[\w-]*\d)[\w-]{16,}/, "an access token"],
];

export const isSecretName = (name: string): boolean =>
  new RegExp(`(${SECRET_NAME}|_${DOUBTFUL_NAME})$`, "i").test(name);

/** Finds an environment variable that is named like a secret, and whose value the shell has expanded into the text. */
function findSecretVariable(text: string): string | undefined {
  const isSecret = new RegExp(`${SECRET_NAME}=(?!/).{8}|_${DOUBTFUL_NAME}=(?!/).{16}`, "i");
  return Object.entries(process.env).find(
    ([name, value = ""]) => text.includes(value) && isSecret.test(`${name}=${value.replaceAll("=", " ")}`),
  )?.[0];
}

/** Describes a secret in the text without showing it. Returns undefined if there is none. */
function describeSecret(text: string): string | undefined {
  const [pattern, kind] = SECRET_PATTERNS.find(([sign]) => sign.test(text)) ?? [];
  if (pattern) return `${kind} ${pattern.exec(text)?.[1] ?? ""}`.trim();
  const variable = findSecretVariable(text);
  return variable && `the value of $${variable}`;
}

/** Hides secrets in a message. An unquoted command's words are taken for flags and paths, which errors repeat. */
export const withoutSecrets = (message: string, words: string[]): string =>
  words.filter(describeSecret).reduce((text, word) => text.replaceAll(word, "<secret>"), message);

export function requireNoSecret(text: string): void {
  const found = describeSecret(text);
  if (!found) return;
  throw new SolvepoolError(
    `${found} looks like a secret, and commands are kept in the run folder and its reports; export it in the environment, which programs inherit, or hand it on with sh -c 'program "$NAME"'`,
  );
}
