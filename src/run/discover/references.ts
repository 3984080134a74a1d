// Pairs instances with their reference answers, from folder listings alone.
import { readdirSync } from "node:fs";
import { basename, resolve } from "node:path";
import { innerName } from "../../core/archives.ts";
import { getOrAdd } from "../../core/lists.ts";

const ANSWER_EXTENSIONS = [".ans", ".out", ".a"];
const ANSWER_NAME = /\.(ans|out|a)$|^output(?!.*\.inp?$)/i;
const INSTANCE_EXTENSION = /\.(inp?|txt|dat)$/i;
const OTHER_EXTENSION = /(?<=.)\.[a-z]\w*$/i;
const SIBLING_FOLDERS = new Map(Object.entries({ in: "out", input: "output" }));

export function isAnswerName(name: string): boolean {
  return ANSWER_NAME.test(name);
}

/** The answer-like names of a folder, each under its key. */
type Listing = Map<string, string>;

function keyOf(name: string): string {
  return name.replace(/\.[^.]*$/, (extension) => extension.toLowerCase());
}

function listingOf(names: string[], decompress: boolean): Listing {
  const packed = decompress ? names.filter((name) => innerName(name) !== name && isAnswerName(innerName(name))) : [];
  const answers = [...packed, ...names.filter(ANSWER_NAME.test, ANSWER_NAME)];
  return new Map(answers.map((name) => [keyOf(decompress ? innerName(name) : name), name]));
}

function findIn(listing: Listing, fileName: string): string | undefined {
  if (listing.size === 0) return undefined;
  const name = innerName(fileName);
  const stem = name.replace(INSTANCE_EXTENSION, "");
  const candidates = ANSWER_EXTENSIONS.flatMap((extension) => [stem + extension, name + extension]);
  if (name.startsWith("input")) candidates.push(keyOf(`output${name.slice("input".length)}`));
  if (name !== fileName) candidates.unshift(...ANSWER_EXTENSIONS.map((extension) => fileName + extension));
  const bare = name.replace(OTHER_EXTENSION, "");
  if (stem === name && !isAnswerName(name)) candidates.push(...ANSWER_EXTENSIONS.map((extension) => bare + extension));
  return candidates.map((candidate) => listing.get(candidate)).find((found) => found !== undefined);
}

export type ReferenceFinder = (name: string) => string | undefined;

export class References {
  private readonly cwd: string;
  private readonly decompress: boolean;
  private readonly finders = new Map<string, ReferenceFinder>();

  constructor(cwd: string, decompress = false) {
    this.cwd = cwd;
    this.decompress = decompress;
  }

  /** `prefix` is a folder with its final slash, or empty. `names` spares listing it again. */
  finderFor(prefix: string, names?: string[]): ReferenceFinder {
    return getOrAdd(this.finders, prefix, () => {
      const own = listingOf(names ?? this.list(prefix), this.decompress);
      const sibling = SIBLING_FOLDERS.get(basename(resolve(this.cwd, prefix)));
      const siblingPrefix = `${prefix}../${sibling}/`.replace(/(^|\/)in(put)?\/\.\.\/(?=[^/]+\/$)/, "$1");
      const beside = listingOf(sibling ? this.list(siblingPrefix) : [], this.decompress);
      return (name) => {
        const here = findIn(own, name);
        if (here !== undefined) return prefix + here;
        const there = findIn(beside, name);
        return there === undefined ? undefined : siblingPrefix + there;
      };
    });
  }

  private list(prefix: string): string[] {
    try {
      return readdirSync(resolve(this.cwd, prefix));
    } catch {
      return [];
    }
  }
}
