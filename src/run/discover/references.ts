// Pairs instances with their reference answers, from folder listings alone.
import { readdirSync } from "node:fs";
import { basename, resolve } from "node:path";
import { getOrAdd } from "../../core/lists.ts";

const ANSWER_EXTENSIONS = [".ans", ".out", ".a"];
const ANSWER_NAME = /\.(ans|out|a)$|^output(?!.*\.inp?$)/i;
const INSTANCE_EXTENSION = /\.(inp?|txt|dat)$/i;
const SIBLING_FOLDERS = new Map(Object.entries({ in: "out", input: "output" }));

export function isAnswerName(name: string): boolean {
  return ANSWER_NAME.test(name);
}

/** The answer-like names of a folder, each under its key. */
type Listing = Map<string, string>;

function keyOf(name: string): string {
  return name.replace(/\.[^.]*$/, (extension) => extension.toLowerCase());
}

function listingOf(names: string[]): Listing {
  return new Map(names.filter(ANSWER_NAME.test, ANSWER_NAME).map((name) => [keyOf(name), name]));
}

function findIn(listing: Listing, name: string): string | undefined {
  if (listing.size === 0) return undefined;
  const stem = name.replace(INSTANCE_EXTENSION, "");
  const candidates = ANSWER_EXTENSIONS.flatMap((extension) => [stem + extension, name + extension]);
  if (name.startsWith("input")) candidates.push(keyOf(`output${name.slice("input".length)}`));
  return candidates.map((candidate) => listing.get(candidate)).find((found) => found !== undefined);
}

export type ReferenceFinder = (name: string) => string | undefined;

export class References {
  private readonly cwd: string;
  private readonly finders = new Map<string, ReferenceFinder>();

  constructor(cwd: string) {
    this.cwd = cwd;
  }

  /** `prefix` is a folder with its final slash, or empty. `names` spares listing it again. */
  finderFor(prefix: string, names?: string[]): ReferenceFinder {
    return getOrAdd(this.finders, prefix, () => {
      const own = listingOf(names ?? this.list(prefix));
      const sibling = SIBLING_FOLDERS.get(basename(resolve(this.cwd, prefix)));
      const siblingPrefix = `${prefix}../${sibling}/`.replace(/(^|\/)in(put)?\/\.\.\/(?=[^/]+\/$)/, "$1");
      const beside = listingOf(sibling ? this.list(siblingPrefix) : []);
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
