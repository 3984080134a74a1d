// Pairs instances with their reference answers, from folder listings alone. answer-names.ts has the rule.

import { readdirSync } from "node:fs";
import { basename, join, posix, resolve, sep } from "node:path";
import { innerName } from "../../core/archives.ts";
import { attempt } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import * as names from "./answer-names.ts";

export interface Pairing {
  /** With `besides`, the best of the others. */
  referenceOf(name: string, besides?: string): string | undefined;
  isAnswer(name: string): boolean;
}

type Answers = Map<string, { path: string; cost: number }[]>;

interface Listing {
  files: string[];
  folders: string[];
}

/** A folder whose path differs from another's only by the mark. */
interface Twin {
  prefix: string;
  cost: number;
}

function cheapest(answers: Answers, name: string, excluded: (string | undefined)[]): string | undefined {
  let [best, lowest]: [string | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const { key, cost } of names.keysOfInstance(name)) {
    for (const answer of answers.get(key) ?? []) {
      if (answer.cost + cost < lowest && !excluded.includes(answer.path))
        [best, lowest] = [answer.path, answer.cost + cost];
    }
  }
  return best;
}

/** Whether one of the files, as an instance, has a key. They are gone through only if that is asked. */
function claimsOf(files: () => string[]): (key: string) => boolean {
  let keys: Set<string> | undefined;
  return (key) => {
    keys ??= new Set(
      files().flatMap((name) =>
        names.isAnswerName(innerName(name)) ? [] : names.keysOfInstance(name).map((own) => own.key),
      ),
    );
    return keys.has(key);
  };
}

export class References {
  private readonly pairings = new Map<string, Pairing>();
  private readonly listings = new Map<string, Listing>();

  constructor(
    private readonly cwd: string,
    private readonly decompress = false,
  ) {}

  /** `prefix` is a folder with its final slash, or empty. `listing` spares listing it again. */
  pairingIn(prefix: string, listing?: Listing): Pairing {
    return getOrAdd(this.pairings, prefix, () => this.pair(prefix, listing ?? this.list(prefix)));
  }

  private pair(prefix: string, { files, folders }: Listing): Pairing {
    const isClaimed = claimsOf(() => files);
    const answers: Answers = new Map();
    const add = (folder: string, file: string, keys: names.Key[], more = 0): void => {
      const packed = this.plain(file) === file ? 0 : 0.5;
      for (const { key, cost } of keys)
        getOrAdd(answers, key, () => []).push({ path: folder + file, cost: cost + more + packed });
    };
    const twins = [...this.twinsOf(prefix, "answers"), ...this.looseAnswerFolders(prefix, folders)];
    const inTwins = new Set<string>();
    for (const twin of twins) {
      const { files: theirs } = this.list(twin.prefix);
      const isAnsweredThere = this.answeredAmong(theirs);
      for (const file of theirs) {
        const name = this.plain(file);
        if (names.hasInstanceExtension(name) || isAnsweredThere(name)) continue;
        inTwins.add(name);
        add(twin.prefix, file, [...names.keysOfAnswer(name, isClaimed), ...names.keysInAnswerFolder(name)], twin.cost);
      }
    }
    const isAnswered = this.answeredAmong(files);
    const answersHere = new Set<string>();
    for (const file of files) {
      const name = this.plain(file);
      if (!names.mayBeMarkedAsAnswer(name) || isAnswered(name) || (inTwins.has(name) && !names.isAnswerName(name)))
        continue;
      const keys = names.keysOfAnswer(name, isClaimed);
      add(prefix, file, keys);
      if (names.isAnswerName(name) || keys.some(({ key }) => isClaimed(key))) answersHere.add(file);
    }
    const answersElsewhere = this.answeringElsewhere(prefix);
    return {
      referenceOf: (file, besides) =>
        answers.size > 0 ? cheapest(answers, file, [prefix + file, besides]) : undefined,
      isAnswer(file) {
        if (answersHere.has(file) || !answersElsewhere) return answersHere.has(file);
        const name = innerName(file);
        return !names.hasInstanceExtension(name) && !isAnswered(name) && answersElsewhere(name);
      },
    };
  }

  private looseAnswerFolders(prefix: string, folders: string[]): Twin[] {
    const parent = posix.join(prefix, "../");
    const beside = names.isTestFolder(basename(resolve(this.cwd, prefix))) ? this.list(parent).folders : [];
    const paths = [...folders.map((name) => prefix + name), ...beside.map((name) => posix.join(parent, name))];
    return paths
      .filter((path) => names.isBareAnswerFolder(basename(path)) && !names.mayBeOwnOutput(basename(path)))
      .map((path) => ({ prefix: `${path}/`, cost: 4 * names.LESS_USUAL }));
  }

  /** For a folder that is marked: whether a file of it belongs to the instances of another. */
  private answeringElsewhere(prefix: string): ((name: string) => boolean) | undefined {
    if (this.twinsOf(prefix, "input").length > 0) return () => true;
    if (!names.isBareAnswerFolder(basename(resolve(this.cwd, prefix)))) return undefined;
    const parent = posix.join(prefix, "../");
    const others = (): string[] => [
      parent,
      ...this.list(parent)
        .folders.filter(names.isTestFolder)
        .map((name) => `${parent}${name}/`),
    ];
    const isClaimed = claimsOf(() => others().flatMap((folder) => this.list(folder).files));
    return (name) => names.keysInAnswerFolder(name).some(({ key }) => isClaimed(key));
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
      // A folder that cannot be listed has no answers.
      for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
        const holdsMore = entry.isSymbolicLink() ? isFolder(join(folder, entry.name)) : entry.isDirectory();
        (holdsMore ? listing.folders : listing.files).push(entry.name);
      }
      return listing;
    });
  }
}
