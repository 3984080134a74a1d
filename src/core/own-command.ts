import { shellLine } from "./words.ts";

/** A solvepool command to paste. Whoever has started solvepool through npm need not have it on the PATH. */
export function ownCommand(words: string[]): string {
  const isThroughNpm = /^["']?solvepool\b/.test(process.env.npm_lifecycle_script ?? "");
  return shellLine([...(isThroughNpm ? ["npx"] : []), "solvepool", ...words]);
}
