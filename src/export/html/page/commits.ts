// `--commits`: each solver along its commits.
import { groupBy } from "../../../core/lists.ts";
import { said } from "../../../core/words.ts";
import type { CommitRow } from "../../types.ts";
import { formatRatio, formatTime, formatValue } from "../../words/figures.ts";
import { commitColumns } from "../../words/tables.ts";
import type { PageData } from "./data.ts";
import { type Child, card, element, folded, section, table } from "./dom.ts";
import { looksOf } from "./palette.ts";
import { type Trend, type TrendPoint, trendCard } from "./trend.ts";

function cardsOf(solver: string, rows: CommitRow[], objective: string | undefined): Child[] {
  const trendOf = (
    title: string,
    label: string,
    format: Trend["format"],
    pointOf: (row: CommitRow) => Pick<TrendPoint, "value" | "low" | "high" | "isMarked">,
  ): Child => {
    const points = rows.map((row, at) => {
      const point = pointOf(row);
      const lines = said(`${row.shortHash} ${row.subject}`, point.value !== null && format(point.value), row.remark);
      return { solver, at, title: lines.join("\n"), ...point };
    });
    const [remark, places] = ["A dashed line marks a commit that changed it.", rows.map(({ shortHash }) => shortHash)];
    return trendCard({ title, remark, labels: ["commit", label], places, points, format }, looksOf([solver]));
  };
  const [name, isTimed] = [objective ?? "score", rows.some(({ speedup }) => speedup !== null)];
  const change = ({ remark, buildError }: CommitRow): Child =>
    buildError === null ? remark : folded(remark, () => element("p.detail", buildError));
  return [
    isTimed
      ? trendOf("Speed, with 95% intervals", "speed-up over the first", formatRatio, (row) => ({
          ...{ value: row.speedup, low: row.ciLow, high: row.ciHigh, isMarked: row.changed.includes("speed") },
        }))
      : trendOf("Time, from one run of each task", "median time", formatTime, (row) => ({ value: row.medianMs })),
    trendOf(`Mean ${name}`, name, formatValue, (row) => ({
      value: row.mean,
      isMarked: row.changed.includes("objective"),
    })),
    card(solver, table(rows, [...commitColumns(objective).slice(0, -1), ["change", change]])),
  ];
}

export function commitsSection({ commits, ranking }: PageData): HTMLElement | undefined {
  const lines = [...groupBy(commits, ({ solver }) => solver)];
  const cards = lines.flatMap(([solver, rows]) => cardsOf(solver, rows, ranking?.objective?.name));
  return cards.length > 0 ? section("commits", "Commits", ...cards) : undefined;
}
