// Any text as LaTeX that needs no package, whatever the font encoding.
import { printable } from "../../core/words.ts";

const GREEK =
  "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau upsilon phi chi psi omega";

const SYMBOLS: Record<string, string> = {
  ...Object.fromEntries([..."#$%&_{}"].map((sign) => [sign, `\\${sign}`])),
  ...Object.fromEntries(
    GREEK.split(" ").map((name, at) => [String.fromCharCode(0x3b1 + at), name === "-" ? "o" : `$\\${name}$`]),
  ),
  ...{ "\\": "\\textbackslash{}", "^": "\\textasciicircum{}", "~": "\\textasciitilde{}", "|": "\\textbar{}" },
  ...{ "<": "\\textless{}", ">": "\\textgreater{}", '"': '\\texttt{"}', "`": "\\`{}" },
  // A bracket or a star after the end of a row would be taken for the row's options.
  ...{ "[": "{[}", "*": "{*}" },
  ...{ µ: "$\\mu$", "×": "$\\times$", "·": "$\\cdot$", "≈": "$\\approx$", "→": "$\\to$", "±": "$\\pm$" },
  ...{ "–": "\\textendash{}", "—": "\\textemdash{}", "…": "\\dots{}", "\u00a0": "~", "’": "'", "‘": "{`}" },
  ...{
    ß: "\\ss{}",
    æ: "\\ae{}",
    Æ: "\\AE{}",
    ø: "\\o{}",
    Ø: "\\O{}",
    œ: "\\oe{}",
    Œ: "\\OE{}",
    ł: "\\l{}",
    Ł: "\\L{}",
  },
};

/** The accent command for each combining mark. */
const ACCENTS: Record<string, string> = {
  ...{ "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": "." },
  ...{ "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c" },
};

/** The LaTeX for a character, or undefined where the standard fonts lack it. */
function commandFor(character: string): string | undefined {
  if (Object.hasOwn(SYMBOLS, character)) return SYMBOLS[character];
  if (character <= "~") return character;
  const [letter, mark, more] = character.normalize("NFD");
  return /[a-z]/i.test(letter) && ACCENTS[mark] && !more ? `\\${ACCENTS[mark]}{${letter}}` : undefined;
}

const codePoint = (character: string): string =>
  `[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`;

/** The text as it will be read: what the fonts lack is given by its code, as in [U+4E2D]. */
export const asPrinted = (text: string): string =>
  printable(text)
    .normalize("NFC")
    .replace(/[^ -~]/gu, (character) => (commandFor(character) ? character : codePoint(character)));

/** Also keeps pairs such as `--` apart, which LaTeX would set as one sign. */
export const escapeTex = (text: string): string =>
  [...asPrinted(text)]
    .map(commandFor)
    .join("")
    .replace(/([-',])(?=\1)/g, "$1{}");
