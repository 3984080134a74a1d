// Pairs instances with their reference answers, from folder listings alone. answer-names.ts has the rule.
import { readdirSync } from "node:fs";
import { join, posix, resolve, sep } from "node:path";
import { innerName } from "../../core/archives.ts";
import { isFolder } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import * as names from "./answer-names.ts";

export interface Pairing {
  referenceOf(name: string): string | undefined;
  isAnswer(name: string): boolean;
}

/** Under each key, its cheapest answer. */
type Answers = Map<string, { path: string; cost: number }>;

interface Listing {
  files: string[];
  folders: string[];
}

/** A folder whose path differs from another's only by the mark. */
interface Twin {
  prefix: string;
  cost: number;
}

function cheapest(answers: Answers, name: string): string | undefined {
  let [best, lowest]: [string | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const { key, cost } of answers.size > 0 ? names.keysOfInstance(name) : []) {
    const answer = answers.get(key);
    if (answer && answer.cost + cost < lowest) [best, lowest] = [answer.path, answer.cost + cost];
  }
  return best;
}

export class References {
  private readonly cwd: string;
  private readonly decompress: boolean;
  private readonly pairings = new Map<string, Pairing>();
  private readonly listings = new Map<string, Listing>();

  constructor(cwd: string, decompress = false) {
    this.cwd = cwd;
    this.decompress = decompress;
  }

  /** `prefix` is a folder with its final slash, or empty. `files` spares listing it again. */
  pairingIn(prefix: string, files?: string[]): Pairing {
    return getOrAdd(this.pairings, prefix, () => this.pair(prefix, files ?? this.list(prefix).files));
  }

  private pair(prefix: string, files: string[]): Pairing {
    let claimed: Set<string> | undefined;
    const isClaimed = (key: string): boolean => {
      const instances = (): string[] => files.filter((name) => !names.isAnswerName(innerName(name)));
      claimed ??= new Set(instances().flatMap((name) => names.keysOfInstance(name).map((own) => own.key)));
      return claimed.has(key);
    };
    const answers: Answers = new Map();
    const add = (path: string, keys: names.Key[], more: number): void => {
      for (const { key, cost } of keys) {
        if (cost + more < (answers.get(key)?.cost ?? Number.POSITIVE_INFINITY))
          answers.set(key, { path, cost: cost + more });
      }
    };
    const isAnswered = this.answeredAmong(files);
    const answersHere = new Set<string>();
    for (const file of files) {
      const name = this.plain(file);
      if (!names.mayBeMarkedAsAnswer(name) || isAnswered(name)) continue;
      const keys = names.keysOfAnswer(name, isClaimed);
      add(prefix + file, keys, name === file ? 0 : 0.5);
      if (names.isAnswerName(name) || keys.some(({ key }) => isClaimed(key))) answersHere.add(file);
    }
    for (const twin of this.twinsOf(prefix, "answers")) {
      const { files: theirs } = this.list(twin.prefix);
      const isAnsweredThere = this.answeredAmong(theirs);
      for (const file of theirs) {
        const name = this.plain(file);
        if (names.hasInstanceExtension(name) || isAnsweredThere(name)) continue;
        const keys = [...names.keysOfAnswer(name, isClaimed), ...names.keysInAnswerFolder(name)];
        add(twin.prefix + file, keys, twin.cost + (name === file ? 0 : 0.5));
      }
    }
    const holdsAnswers = this.twinsOf(prefix, "input").length > 0;
    const isAnswer = (file: string): boolean =>
      answersHere.has(file) ||
      (holdsAnswers && !names.hasInstanceExtension(innerName(file)) && !isAnswered(innerName(file)));
    const referenceOf = (file: string): string | undefined => {
      const path = cheapest(answers, file);
      return path === prefix + file ? undefined : path;
    };
    return { referenceOf, isAnswer };
  }

  private plain(file: string): string {
    return this.decompress ? innerName(file) : file;
  }

  /** A file that has an answer of its own, as `out.txt` has in `out.ans`, is none itself. */
  private answeredAmong(files: string[]): (name: string) => boolean {
    let stems: Set<string> | undefined;
    return (name) => {
      if (names.hasAnswerExtension(name) || /^output/i.test(name)) return false;
      stems ??= new Set(
        files.flatMap((file) => (names.hasAnswerExtension(this.plain(file)) ? posix.parse(this.plain(file)).name : [])),
      );
      return stems.has(name) || stems.has(posix.parse(name).name);
    };
  }

  /** By the last step of the path that is marked the other way, so that `in/small/` finds `out/small/`. */
  private twinsOf(prefix: string, wanted: "input" | "answers"): Twin[] {
    const steps = resolve(this.cwd, prefix).split(sep);
    const at = steps.findLastIndex(wanted === "answers" ? names.isInputFolder : names.isAnswerFolder);
    if (at < 0) return [];
    const below = steps.slice(at + 1);
    const parent = posix.join(prefix, "../".repeat(below.length + 1));
    return this.list(parent).folders.flatMap((other) => {
      const cost = wanted === "answers" ? names.costOfFolders(steps[at], other) : names.costOfFolders(other, steps[at]);
      const twin = `${posix.join(parent, other, ...below)}/`;
      if (cost === undefined || this.list(twin).files.length === 0) return [];
      return { prefix: twin, cost: cost + (below.length > 0 ? names.LESS_USUAL : 0) };
    });
  }

  private list(prefix: string): Listing {
    return getOrAdd(this.listings, prefix, () => {
      const listing: Listing = { files: [], folders: [] };
      const folder = resolve(this.cwd, prefix);
      try {
        for (const entry of readdirSync(folder, { withFileTypes: true })) {
          const holdsMore = entry.isSymbolicLink() ? isFolder(join(folder, entry.name)) : entry.isDirectory();
          (holdsMore ? listing.folders : listing.files).push(entry.name);
        }
      } catch {
        // A folder that cannot be listed has no answers.
      }
      return listing;
    });
  }
}
