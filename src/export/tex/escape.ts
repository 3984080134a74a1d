// Any text as LaTeX that needs no package, whatever the font encoding.
import { printable } from "../../core/words.ts";

const GREEK =
  "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau upsilon phi chi psi omega";

const SYMBOLS: Record<string, string> = {
  ...Object.fromEntries([..."#$%&_{}"].map((own) => [own, `\\${own}`])),
  ...Object.fromEntries(
    GREEK.split(" ").map((name, at) => [String.fromCharCode(0x3b1 + at), name === "-" ? "o" : `$\\${name}$`]),
  ),
  ...{ "\\": "\\textbackslash{}", "^": "\\textasciicircum{}", "~": "\\textasciitilde{}", "|": "\\textbar{}" },
  ...{ "<": "\\textless{}", ">": "\\textgreater{}", '"': '\\texttt{"}', "`": "\\`{}" },
  // After the end of a row, these would be taken for its options.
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

/** By combining mark. */
const ACCENTS: Record<string, string> = {
  ...{ "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": "." },
  ...{ "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c" },
};

/** Undefined for one that the standard fonts lack. */
function commandFor(character: string): string | undefined {
  if (Object.hasOwn(SYMBOLS, character)) return SYMBOLS[character];
  if (character <= "~") return character;
  const [letter, mark, more] = character.normalize("NFD");
  return /[a-z]/i.test(letter) && ACCENTS[mark] && !more ? `\\${ACCENTS[mark]}{${letter}}` : undefined;
}

const codeOf = (character: string): string =>
  `[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`;

/** The text as it will be read: what the fonts lack is given by its code, as in [U+4E2D]. */
export const asPrinted = (text: string): string =>
  printable(text)
    .normalize("NFC")
    .replace(/[^ -~]/gu, (own) => (commandFor(own) ? own : codeOf(own)));

/** A pair such as `--` would else be set as one sign. */
export const escapeTex = (text: string): string =>
  [...asPrinted(text)]
    .map(commandFor)
    .join("")
    .replace(/([-',])(?=\1)/g, "$1{}");
