import { said } from "../../core/words.ts";
import { digestOfTokens } from "../../engine/checkers/tokens.ts";
import { below, readHead } from "../../engine/sources/file.ts";
import type { Discovery } from "./discover.ts";

const COMPARED_BYTES = 1 << 20;

/** `1.out` comes before `1.expected`, though it may be only a solver's old output. */
export function rivalWarnings({ rivals }: Discovery, cwd: string): string[] {
  const digestOf = (path: string): number => digestOfTokens(readHead(below(cwd, path), COMPARED_BYTES));
  const [taken, other] = rivals.find(([one, another]) => digestOf(one) !== digestOf(another)) ?? [];
  return said(
    taken &&
      `${taken} is taken as a reference answer, and not ${other}, which differs; if it is only an old output, move it away`,
  );
}
