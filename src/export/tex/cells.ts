// What the tables of a paper share: their names, and which cells are bold.
import type { Direction } from "../../core/verdict.ts";
import { isBetter } from "../../stats/ranking.ts";
import { distinctLabels } from "../html/page/labels.ts";
import type { RunView } from "../report.ts";
import { labelWithFile } from "../words/figures.ts";
import { asPrinted } from "./escape.ts";

export const [MOST_ROWS, LONGEST_NAME] = [5000, 48];

/** A text, and the figure by which it may be the best. */
export type Cell = [text: string, figure?: number | null];

/** Those with the best figure, and any that read the same. One alone has nothing to beat. */
export function bestOf(cells: Cell[], direction: Direction | undefined): boolean[] {
  let top: Cell | undefined;
  for (const cell of direction && cells.length > 1 ? cells : [])
    if (typeof cell[1] === "number" && (!top || isBetter(cell[1], top[1] as number, direction as Direction)))
      top = cell;
  return cells.map(([text, figure]) => typeof figure === "number" && text === top?.[0]);
}

export const namesOf = ({ report }: RunView, rows: { solver: string }[]): string[] =>
  distinctLabels(
    rows.map(({ solver }) => asPrinted(labelWithFile(solver, report.solverFiles))),
    LONGEST_NAME,
  );
