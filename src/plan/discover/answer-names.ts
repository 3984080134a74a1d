// The one rule of pairing: an answer is named like its instance, but marked as an answer. The mark is an extension
// (1.in, 1.ans), a word in the name (in1.txt, out1.txt) or a word in a folder's name (in/1.txt, out/1.txt).
// A name less its mark is a key, and files with equal keys belong together. Where several do, the lowest cost wins.
import { innerName } from "../../core/archives.ts";

export interface Key {
  key: string;
  cost: number;
}

/** Puts a form behind those of Kattis, online-judge-tools, Polygon, the Polish olympiad and CMS, in any folder. */
export const LESS_USUAL = 10_000;

const ANSWER_EXTENSIONS = ["ans", "out", "a", "answer", "expected", "output", "sol", "ok"];
const USUAL_EXTENSIONS = 3;
const ANSWER_EXTENSION = new RegExp(`^(.*)\\.(${ANSWER_EXTENSIONS.join("|")})$`, "is");
const INPUT_EXTENSION = /\.(inp?|input)$/i;
const PLAIN_EXTENSION = /\.(txt|dat)$/i;
const ANY_EXTENSION = /(?<=.)\.[a-z]\w*$/i;

const INPUT_WORD = /inputs?|(?<![a-z])(?:std)?inp?(?![a-z])/i;
const ANSWER_WORD =
  /(?:expected[-_. ]?)?outputs?|answers?|expected|correct|solutions?|(?<![a-z])(?:ans|(?:std)?out|sol)(?![a-z])/i;
/** What the setter wrote comes before what may be somebody's own output. */
const WORDS_IN_ORDER = ["output", "ans", "expected", "correct", "out", "stdout", "sol"];

/** No name holds it. */
const MARK = "/";

const rankOf = (word: string): number => WORDS_IN_ORDER.findIndex((start) => word.toLowerCase().startsWith(start));

const withLowerExtension = (name: string): string => name.replace(/\.[^.]*$/, (extension) => extension.toLowerCase());

export function hasInstanceExtension(name: string): boolean {
  return name.endsWith(".in") || INPUT_EXTENSION.test(name);
}

export function hasPlainExtension(name: string): boolean {
  return PLAIN_EXTENSION.test(name) || !/.\./.test(name);
}

export function hasAnswerExtension(name: string): boolean {
  return ANSWER_EXTENSION.test(name);
}

/** Whether the name alone settles it. Another, such as `knock-out.txt`, is an answer only beside its instance. */
export function isAnswerName(name: string): boolean {
  if (hasInstanceExtension(name)) return false;
  if (hasAnswerExtension(name) || /^output/i.test(name)) return true;
  return ANSWER_WORD.test(name) && !/[a-z]/i.test(name.replace(PLAIN_EXTENSION, "").replace(ANSWER_WORD, ""));
}

export function keysOfInstance(fileName: string): Key[] {
  const name = innerName(fileName);
  const stem = name.replace(hasInstanceExtension(name) ? INPUT_EXTENSION : PLAIN_EXTENSION, "");
  const keys = [
    { key: stem, cost: 100 },
    { key: name, cost: 101 },
  ];
  if (name !== fileName) keys.push({ key: fileName, cost: 0 });
  if (stem === name) keys.push({ key: name.replace(ANY_EXTENSION, ""), cost: LESS_USUAL });
  if (!INPUT_WORD.test(stem)) return keys;
  const cost = name.startsWith("input") ? 200 : LESS_USUAL;
  return keys.concat(
    { key: withLowerExtension(name).replace(INPUT_WORD, MARK), cost },
    { key: stem.replace(INPUT_WORD, MARK), cost: cost + LESS_USUAL },
  );
}

/** None for a name without a mark. `isClaimed` says whether an instance has that key. */
export function keysOfAnswer(name: string, isClaimed: (key: string) => boolean): Key[] {
  const [, rest, extension] = ANSWER_EXTENSION.exec(name) ?? [];
  const stem = rest ?? name.replace(PLAIN_EXTENSION, "");
  const keys: Key[] = [];
  if (extension) {
    const rank = ANSWER_EXTENSIONS.indexOf(extension.toLowerCase());
    keys.push({ key: rest, cost: 2 * rank + (rank < USUAL_EXTENSIONS ? 0 : LESS_USUAL) });
  }
  const word = ANSWER_WORD.exec(stem)?.[0];
  // A bare "sol" is somebody's program.
  if (!word || /^sol[^.]*$/i.test(name)) return keys;
  const cost = 2 * rankOf(word) + (name.startsWith("output") ? 0 : LESS_USUAL);
  const marked = stem.replace(ANSWER_WORD, MARK);
  const exact = withLowerExtension(name).replace(ANSWER_WORD, MARK);
  // In knock-out.ans the word is a part of the instance's name.
  if (extension && isClaimed(rest)) return keys;
  keys.push({ key: exact, cost }, { key: marked, cost: cost + LESS_USUAL });
  if (extension || isClaimed(marked)) return keys;
  return keys.concat({ key: marked.replace(/[-_. ]\/|\/[-_. ]?/, ""), cost: cost + 2 * LESS_USUAL });
}

/** Where the folder is the mark. */
export function keysInAnswerFolder(name: string): Key[] {
  return [name, name.replace(PLAIN_EXTENSION, "")].map((key, at) => ({ key, cost: LESS_USUAL + 20 + at }));
}

export function mayBeMarkedAsAnswer(name: string): boolean {
  return !hasInstanceExtension(name) && (hasAnswerExtension(name) || ANSWER_WORD.test(name));
}

/** A folder such as `answers/` also goes with the folder that it is in, and with one such as `tests/` beside it. */
export const isBareAnswerFolder = (name: string): boolean => name !== "" && name.replace(ANSWER_WORD, "") === "";

export const isTestFolder = (name: string): boolean => /^(tests?|cases|data)$/i.test(name);

/** With no mark on the instances' side, such a folder may as well hold a solver's own work. */
export const mayBeOwnOutput = (name: string): boolean => /^(out|std|sol)/i.test(name);

export const isInputFolder = (name: string): boolean => INPUT_WORD.test(name);

export const isAnswerFolder = (name: string): boolean => ANSWER_WORD.test(name);

/** Undefined unless the second folder holds the answers to the first. */
export function costOfFolders(input: string, answers: string): number | undefined {
  const word = ANSWER_WORD.exec(answers)?.[0];
  if (!word || input.replace(INPUT_WORD, MARK) !== answers.replace(ANSWER_WORD, MARK)) return undefined;
  return ["in/out", "input/output"].includes(`${input}/${answers}`) ? 1000 : LESS_USUAL + 1000 * (1 + rankOf(word));
}
