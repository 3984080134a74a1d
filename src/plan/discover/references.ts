// Pairs instances with their reference answers, from folder listings alone. An answer is named like its instance, and
// marked by an extension (1.in, 1.ans), by its folder (in/1.txt, out/1.txt) or by a word (in1.txt, out1.txt).

import { readdirSync } from "node:fs";
import { extname, join, posix, resolve, sep } from "node:path";
import { withoutArchiveSuffix } from "../../core/archives.ts";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import type { Request } from "../../core/options.ts";
import { hashTokens } from "../../engine/checkers/tokens.ts";
import { readSource } from "../../engine/sources/read.ts";
import {
  ANSWER_WORD,
  allHaveInputExtension,
  hasAnswerExtension,
  hasInputExtension,
  hasPlainExtension,
  INPUT_WORD,
  isAnswerFolderName,
  isAnswerName,
  isDocument,
  MARK,
  withoutExtension,
} from "./names.ts";

type Layout = Pick<Request, "cwd" | "references">;

interface FolderContents {
  files: string[];
  folders: string[];
}

/** A file that may be an answer. `mark` is its folder's word for answers, if any, and then its extension or word. */
interface Answer {
  path: string;
  mark: string;
}

export function splitPath(path: string): [prefix: string, name: string] {
  const nameStart = path.lastIndexOf("/") + 1;
  return [path.slice(0, nameStart), path.slice(nameStart)];
}

/** Returns the answers' paths. Beside the problem setter's `1.ans`, a `1.out` is a solver's output, and is dropped. */
function preferSettersAnswers(answers: Answer[]): string[] {
  if (answers.length === 1) return [answers[0].path];
  const hasSetters = answers.some(({ mark }) => /^a/i.test(mark));
  const rivals = answers.filter(({ mark }) => !hasSetters || !/^(?!a|expected)\w*out/i.test(mark));
  return [...new Set(rivals.map(({ path }) => path))];
}

/** Pairs files with answers one folder at a time. A folder is given as a prefix: with its final slash, or empty. */
export class References {
  /** The files and the folders that hold answers to the instances of the folders paired so far. */
  readonly claimed = new Set<string>();
  private readonly pairings = new Map<string, Map<string, string[]>>();
  private readonly listings = new Map<string, FolderContents>();

  constructor(private readonly layout: Layout) {}

  /** Maps each file of the folder to the answers that fit it, if any do. `listing` saves listing the folder again. */
  answersIn(prefix: string, listing?: FolderContents): Map<string, string[]> {
    const { references: pattern } = this.layout;
    return getOrAdd(this.pairings, prefix, () => {
      if (listing) this.listings.set(prefix, listing);
      return pattern === undefined ? this.pairByMarks(prefix) : this.pairByPattern(prefix, pattern);
    });
  }

  /** The answers that fit a single file, as `run` would pair them. */
  answersTo(path: string): string[] {
    const [prefix, name] = splitPath(path);
    return this.answersIn(prefix).get(name) ?? [];
  }

  /** Pairs by the pattern of `--answers`. */
  private pairByPattern(prefix: string, pattern: string): Map<string, string[]> {
    const pairs = new Map<string, string[]>();
    const known = new Map<string, Map<string, string>>();
    for (const file of this.list(prefix).files) {
      const parts: Record<string, string> = {
        dir: prefix || ".",
        name: withoutArchiveSuffix(file),
        stem: withoutExtension(withoutArchiveSuffix(file)),
      };
      const [folder, wanted] = splitPath(posix.normalize(pattern.replace(/\{(\w+)}/g, (_, part) => parts[part])));
      const byName = () =>
        new Map(
          this.list(folder).files.flatMap((answer) => [
            [withoutArchiveSuffix(answer), answer],
            [answer, answer],
          ]),
        );
      const found = getOrAdd(known, folder, byName).get(wanted);
      if (found === undefined || folder + found === prefix + file) continue;
      pairs.set(file, [folder + found]);
      this.claimed.add(folder + found);
    }
    return pairs;
  }

  /** Pairs by extension or folder first, and then by a word in the names of the answers that are left. */
  private pairByMarks(prefix: string): Map<string, string[]> {
    const byName = new Map<string, Answer[]>();
    const worded: (Answer & { name: string })[] = [];
    for (const [folder, folderMark] of [[prefix, ""], ...this.findAnswerFolders(prefix)]) {
      if (folder !== prefix) this.claimed.add(folder);
      const { files } = this.list(folder);
      for (const file of allHaveInputExtension(files) ? [] : files) {
        const name = withoutArchiveSuffix(file);
        if (hasInputExtension(name)) continue;
        const stem = withoutExtension(name);
        const isMarked = hasAnswerExtension(name);
        const answer = { path: folder + file, mark: folderMark + (isMarked ? name.slice(stem.length + 1) : "") };
        const isAnswerKind = isMarked || hasPlainExtension(name);
        if (isMarked || folderMark) getOrAdd(byName, isAnswerKind ? stem : name, () => []).push(answer);
        // A file named "sol" or "solution", with no extension, is a program and no answer.
        const [word] = (!isDocument(name) && !/^sol[^.]*$/i.test(name) && ANSWER_WORD.exec(stem)) || [];
        if (word) worded.push({ path: answer.path, mark: folderMark + word, name });
      }
    }
    const fitting = new Map<string, Answer[]>();
    const pair = (index: Map<string, Answer[]>, keysFor: (file: string, name: string) => string[]): void => {
      for (const file of index.size > 0 ? this.list(prefix).files : []) {
        const name = withoutArchiveSuffix(file);
        if (hasAnswerExtension(name)) continue;
        for (const key of new Set(keysFor(file, name)))
          for (const answer of index.get(key) ?? []) {
            getOrAdd(fitting, file, () => []).push(answer);
            this.claimed.add(answer.path);
          }
      }
    };
    pair(byName, (file, name) => [withoutExtension(name), name, file]);
    // In `knock-out.in` and `knock-out.ans`, the word is a part of the name.
    const byWord = new Map<string, Answer[]>();
    for (const { name, ...answer } of worded) {
      const [folder, file] = splitPath(answer.path);
      if (this.claimed.has(answer.path) || (folder === prefix && fitting.has(file) && !isAnswerName(name))) continue;
      const marked = withoutExtension(name).replace(ANSWER_WORD, MARK);
      const keys = hasAnswerExtension(name) ? [marked] : [marked, marked.replace(/[-_. ]\/|\/[-_. ]?/, "")];
      for (const key of keys) getOrAdd(byWord, key, () => []).push(answer);
    }
    pair(byWord, (_, name) => [withoutExtension(name), withoutExtension(name).replace(INPUT_WORD, MARK)]);
    return new Map([...fitting].map(([file, answers]) => [file, preferSettersAnswers(answers)]));
  }

  /** Finds answer folders with their marks: `out/small/` for `in/small/`, and `answers/` in or beside `tests/`. */
  private findAnswerFolders(prefix: string): [prefix: string, mark: string][] {
    const steps = resolve(this.layout.cwd, prefix).split(sep);
    const marked = steps.findLastIndex((step) => INPUT_WORD.test(step));
    const within = (parent: string, fits: (name: string) => boolean, below: string[] = []): [string, string][] =>
      this.list(parent)
        .folders.filter((name) => ANSWER_WORD.test(name) && fits(name))
        .map((name) => [`${posix.join(parent, name, ...below)}/`, `${ANSWER_WORD.exec(name)?.[0]}`]);
    const isTwin = (name: string): boolean =>
      name.replace(ANSWER_WORD, MARK) === steps[marked].replace(INPUT_WORD, MARK);
    // Unless the instances are in a folder such as `in`, a folder `out` may well hold a solver's output.
    const isSetters = (name: string): boolean => isAnswerFolderName(name) && !/^(out|std|sol)/i.test(name);
    return [
      ...(marked < 0
        ? []
        : within(posix.join(prefix, "../".repeat(steps.length - marked)), isTwin, steps.slice(marked + 1))),
      ...within(prefix, isSetters),
      ...(/^(tests?|cases|data)$/i.test(`${steps.at(-1)}`) ? within(posix.join(prefix, "../"), isSetters) : []),
    ];
  }

  private list(prefix: string): FolderContents {
    return getOrAdd(this.listings, prefix, () => {
      const listing: FolderContents = { files: [], folders: [] };
      const folder = resolve(this.layout.cwd, prefix);
      // A folder that cannot be listed has no answers.
      for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
        const isSubfolder = entry.isSymbolicLink() ? isFolder(join(folder, entry.name)) : entry.isDirectory();
        (isSubfolder ? listing.folders : listing.files).push(entry.name);
      }
      return listing;
    });
  }
}

/** Throws unless all answers that fit one instance have the same tokens. */
export function requireAnswersAgree([first, ...others]: string[], cwd: string): void {
  const tokenDigest = (path: string): number | undefined => {
    const { bytes } = readSource(path, undefined, { cwd, decompress: true });
    return bytes && hashTokens(bytes);
  };
  const rival = others.find((other) => tokenDigest(other) !== tokenDigest(first));
  if (rival)
    throw new SolvepoolError(
      `${first} and ${rival} differ, and either could be the reference answer; move one away, or say which in run's --answers, such as '{dir}/{stem}${extname(first)}'`,
    );
}
