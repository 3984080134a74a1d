// `--commits`: each solver along its commits.

import { runObjective } from "../../analysis/measures.ts";
import { groupBy } from "../../core/lists.ts";
import { shortened } from "../../core/words.ts";
import { type ColumnSpec, type Extent, type Span, type Table, table } from "../document/document.ts";
import type { RunView } from "../report.ts";
import type { CommitRow } from "../types.ts";
import { countRiseCell, SOLVED, speedupCell, speedupIntervalCell } from "./columns.ts";

const BUILD_ERRORS_SHOWN = 5;
const AGAINST_WHAT = "against the first commit, and a change against the one before.";

/** Marks the commits that changed the measure, and those whose figure is not of a whole, right solver. */
function commitChart(
  rows: CommitRow[],
  title: string,
  measure: CommitRow["changed"][0],
  ...figures: ColumnSpec<CommitRow>[]
): Table | undefined {
  const marks = ({ changed, solved, tasks, buildError }: CommitRow): Span[] | null => {
    if (buildError !== null) return [{ text: "does not build", tone: "bad" }];
    if (solved < tasks) return [{ text: "fails some tasks", tone: "bad" }];
    return changed.includes(measure) ? [{ text: "a change is shown", tone: "wary" }] : null;
  };
  return table(
    rows,
    [
      ["commit", "text", ({ shortHash }) => shortHash, { role: "x" }],
      ["subject", "text", ({ subject }) => shortened(subject, 200)],
      ...figures,
      ["mark", "status", marks, { role: "mark" }],
    ],
    { title, plot: { shape: "lines" } },
  );
}

export function commitBlocks({ record, report, benchmark }: RunView, extent: Extent): (Table | false | undefined)[] {
  const objective = runObjective(record);
  const mean = `mean ${objective?.name ?? "score"}`;
  const isPage = extent === "page";
  return [...groupBy(report.commits ?? [], ({ solver }) => solver)].flatMap(([solver, rows]) => {
    const errors = rows.flatMap(({ shortHash, buildError }) =>
      buildError === null ? [] : `${shortHash}: ${shortened(buildError.replace(/\s+/g, " "), 300)}`,
    );
    const figures = table(
      rows,
      [
        ["commit", "name", ({ shortHash }) => shortHash],
        ["subject", "text", ({ subject }) => shortened(subject, 200)],
        SOLVED,
        (isPage || !objective) && [
          "median",
          "time",
          ({ medianMs }) => medianMs,
          { isOptional: benchmark !== undefined },
        ],
        record.plan.counter
          ? ["instructions", "share", countRiseCell, { note: `Instructions are ${AGAINST_WHAT}` }]
          : ["speed-up", "ratio", speedupCell, { note: `A speed-up is ${AGAINST_WHAT}` }],
        [mean, "value", (row) => row.mean],
        [
          "change",
          "detail",
          ({ remark, buildError }) => (isPage && buildError ? `${remark}: ${shortened(buildError, 1000)}` : remark),
        ],
      ],
      {
        title: `${solver} at each commit`,
        source: "--json",
        importance: ({ remark }, index) => (remark || index === 0 ? 0 : rows.length - index),
        notes: isPage ? [] : errors.slice(0, BUILD_ERRORS_SHOWN),
      },
    );
    if (!isPage) return [figures];
    const speed = commitChart(
      rows,
      `The speed of ${solver}, with 95% intervals`,
      "speed",
      ["speed-up over the first", "ratio", speedupCell, { role: "y" }],
      ["95% interval", "ratio", speedupIntervalCell, { role: "range" }],
    );
    return [
      speed ??
        commitChart(rows, `The time of ${solver}, from one run of each task`, "speed", [
          "median time",
          "time",
          (row) => row.medianMs,
          { role: "y" },
        ]),
      commitChart(rows, `The ${mean} of ${solver}`, "objective", [mean, "value", (row) => row.mean, { role: "y" }]),
      figures,
    ];
  });
}
