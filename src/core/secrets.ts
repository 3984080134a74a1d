// Commands are stored in run folders and shown in reports, which people publish. So a command with a secret is refused.
import { SolvepoolError } from "./errors.ts";

const SECRET_NAME =
  "(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret|license)[_-]?key|[_-](?:pass|pwd|pat|auth))";

/** A variable, a placeholder, a flag and a small number are no secrets. */
const LITERAL_VALUE = String.raw`\\?["']?(?![$\`-]|\{[\w.-]+}|\d{1,3}(?!\w))[^\s"';\\]`;

/** Each with what it finds, in words. The group is a name that is safe to show. */
const SIGNS: [RegExp, string][] = [
  [new RegExp(String.raw`(?<![\w.-])([\w.-]{0,60}${SECRET_NAME})=${LITERAL_VALUE}`, "i"), "the value of"],
  [new RegExp(String.raw`(?<![^\s"'])(--?[\w-]{0,60}${SECRET_NAME})\s+${LITERAL_VALUE}`, "i"), "the value of"],
  [
    new RegExp(
      String.raw`\b(authorization|[\w-]{0,60}(?:token|api-key)):\s*(?:(?:bearer|basic|token)\s+|(?!\s|bearer|basic|token))${LITERAL_VALUE}`,
      "i",
    ),
    "the header",
  ],
  [/:\/\/[^\s:/@]*:(?!\$|\d+(?:[/\s]|$))\S+@/, "the password in a URL"],
  [/\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|xox[abp]-|sk-|AKIA)(?=[\w-]*\d)[\w-]{16,}/, "an access token"],
];

const SHORTEST_SECRET = 8;

/** The shell has put in the value of a variable that is named like a secret. */
function variableIn(text: string): string | undefined {
  const isSecret = new RegExp(`${SECRET_NAME}$`, "i");
  return Object.keys(process.env).find((name) => {
    const value = isSecret.test(name) && process.env[name];
    return value && value.length >= SHORTEST_SECRET && !value.startsWith("/") && text.includes(value);
  });
}

export function requireNoSecret(text: string): void {
  const [pattern, kind] = SIGNS.find(([sign]) => sign.test(text)) ?? [];
  const variable = pattern ? undefined : variableIn(text);
  if (!pattern && !variable) return;
  const found = pattern ? `${kind} ${pattern.exec(text)?.[1] ?? ""}`.trim() : `the value of $${variable}`;
  throw new SolvepoolError(
    `${found} looks like a secret, and commands are kept in the run folder and its reports; export it in the environment, which programs inherit, or hand it on with sh -c 'program "$NAME"'`,
  );
}
