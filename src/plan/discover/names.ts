// What a file's name says about it: instance, answer or neither. For an archive, pass the name of the file inside.

const INPUT_EXTENSION = /\.(inp?|input)$/i;
const ANSWER_EXTENSION = /\.(ans|out|a|answer|expected|output|sol|ok)$/i;
const PLAIN_EXTENSION = /\.(txt|dat)$/i;
const ANY_EXTENSION = /(?<=.)\.[a-z]\w*$/i;
/** The formats of the public benchmark sets. */
const FORMAT_EXTENSION = /\.(w?cnf|q?dimacs|opb|smt2|mps|lp|a?tsp|vrp|max|col|clq|gr|fzn)$/i;
const DOCUMENT =
  /^(readme|licen[cs]e|copying|credits?|notes|notice|changelog|makefile|cmakelists|requirements)\b|\.(md|rst|pdf|html?|tex|(nd)?json|ya?ml|toml|ini|lock|[ct]sv|log|err|png|jpe?g|svg|zip|tar|bak|o|exe|class|jar|sh|h(pp)?)$/i;
const SOURCE_EXTENSION = /\.(c(pp|c|xx|\+\+)?|rs|go|java|py3?|[cm]?[jt]s|[jt]sx)$/i;

export const INPUT_WORD = /inputs?|(?<![a-z])(?:std)?inp?(?![a-z])|^i(?=\.\d+$)/i;
export const ANSWER_WORD =
  /(?:expected[-_. ]?)?outputs?|answers?|expected|correct|solutions?|(?<![a-z])(?:ans|(?:std)?out|sol)(?![a-z])|^o(?=\.\d+$)/i;

/** Replaces the word for input or answer, so that `in1` and `out1` get the same key. No name holds a slash. */
export const MARK = "/";

export const hasInputExtension = (name: string): boolean => name.endsWith(".in") || INPUT_EXTENSION.test(name);
export const allHaveInputExtension = (names: string[]): boolean => names.every(INPUT_EXTENSION.test, INPUT_EXTENSION);
export const hasAnswerExtension = (name: string): boolean => ANSWER_EXTENSION.test(name);
export const hasFormatExtension = (name: string): boolean => FORMAT_EXTENSION.test(name);
export const hasPlainExtension = (name: string): boolean => PLAIN_EXTENSION.test(name) || !ANY_EXTENSION.test(name);
export const isSource = (name: string): boolean => SOURCE_EXTENSION.test(name);
export const isDocument = (name: string): boolean =>
  !hasInputExtension(name) && (DOCUMENT.test(name) || isSource(name));

export const withoutExtension = (name: string): string => name.replace(ANY_EXTENSION, "");

/** A file's kind, as a glob. Without an extension, only numbered names such as `01` share a kind. */
export function fileKind(name: string): string {
  if (name.endsWith(".in")) return "*.in";
  const [extension] = ANY_EXTENSION.exec(name) ?? [];
  if (extension) return `*${extension.toLowerCase()}`;
  return /\d/.test(name) ? "*[0-9]*" : name;
}

/** Whether the name alone marks an answer. A name such as `knock-out.txt` is an answer only beside its instance. */
export function isAnswerName(name: string): boolean {
  if (hasInputExtension(name)) return false;
  if (hasAnswerExtension(name) || /^output/i.test(name)) return true;
  return ANSWER_WORD.test(name) && !/[a-z]/i.test(name.replace(PLAIN_EXTENSION, "").replace(ANSWER_WORD, ""));
}

/** Whether a folder's name is just a word for answers, such as `out` or `answers`. */
export const isAnswerFolderName = (name: string): boolean => name !== "" && name.replace(ANSWER_WORD, "") === "";
