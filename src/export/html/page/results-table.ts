import { VERDICT_NAMES, VERDICTS, type Verdict } from "../../../core/verdict.ts";
import { grouped, shortened } from "../../../core/words.ts";
import { formatTime, formatValue } from "../../words/figures.ts";
import type { PageData, PageRow } from "./data.ts";
import { badge, type Child, choice, element, instanceName, name } from "./dom.ts";
import { type Column, type Filter, ifAny, searchBox, sortableTable } from "./sortable.ts";

export function verdictBadge(verdict: Verdict, text: string = verdict): HTMLElement {
  return Object.assign(badge(text, verdict), { title: VERDICT_NAMES[verdict] });
}

export function fileLinks({ files }: PageRow): Child {
  const links = Object.entries(files ?? {}).map(([kind, path]) =>
    Object.assign(element("a", kind), { href: path.split("/").map(encodeURIComponent).join("/"), title: path }),
  );
  return files && element("span.files", ...links);
}

function columnsFor({ rows, metrics, root }: PageData): Column<PageRow>[] {
  const metricColumn = (metric: string): Column<PageRow> => {
    const read = ({ metrics: own = {} }: PageRow): number | null => (Object.hasOwn(own, metric) ? own[metric] : null);
    return [`>${metric}`, read, (row) => formatValue(read(row))];
  };
  return [
    ["instance", (row) => row.instance, (row) => instanceName(row.instance, root)],
    ["problem", (row) => row.problem],
    ["solver", (row) => row.solver, (row) => row.solver && name(row.solver)],
    ...ifAny<PageRow>(rows, [">seed", (row) => row.seed ?? null]),
    ["verdict", (row) => row.verdict, (row) => verdictBadge(row.verdict)],
    [">n", (row) => row.n],
    [">time", (row) => row.solveMs, (row) => formatTime(row.solveMs)],
    ...ifAny<PageRow>(rows, ["result", (row) => row.result ?? null, (row) => row.result && name(row.result)]),
    ...metrics.map(metricColumn),
    ...ifAny<PageRow>(rows, [
      "detail",
      (row) => row.detail || null,
      (row) => row.detail && element("div.detail", row.detail),
    ]),
    ...ifAny<PageRow>(rows, ["files", (row) => (row.files ? Object.keys(row.files).join() : null), fileLinks]),
  ];
}

function filterFor({ rows, verdicts: counts, solvers: summaries }: PageData): Filter<PageRow> {
  const { box, words } = searchBox("Filter by name or reason");
  const present = VERDICTS.filter((verdict) => counts[verdict] > 0);
  const verdicts = choice("verdict", [
    ["", "any"],
    ...present.map((own): [string, string] => [own, `${own}: ${VERDICT_NAMES[own]} (${grouped(counts[own])})`]),
  ]);
  const labels = [...new Set(rows.map(({ solver }) => solver))].filter(Boolean);
  const solvers = choice("solver", [
    ["", "any"],
    ...labels.map((label): [string, string] => [label, shortened(label, 120)]),
  ]);
  const fits = (row: PageRow, word: string): boolean => {
    // AC is no part of "each".
    if (VERDICTS.some((verdict) => verdict.toLowerCase() === word)) return row.verdict.toLowerCase() === word;
    return `${row.instance} ${row.problem} ${row.solver} ${VERDICT_NAMES[row.verdict]} ${row.detail}`
      .toLowerCase()
      .includes(word);
  };
  const [verdict, solver] = [verdicts.select, solvers.select];
  return {
    controls: [box, verdicts.field, ...(labels.length > 1 ? [solvers.field] : [])],
    accepts: (row) =>
      ["", row.verdict].includes(verdict.value) &&
      ["", row.solver].includes(solver.value) &&
      words().every((word) => fits(row, word)),
    remark(matching) {
      const own = solver.value
        ? summaries.filter((row) => row.solver === solver.value).map((row) => row.verdicts)
        : [counts];
      const inRun = own
        .flatMap((each) => (verdict.value ? each[verdict.value as Verdict] : Object.values(each)))
        .reduce((a, b) => a + b, 0);
      return box.value === "" && inRun > matching ? `; the run has ${grouped(inRun)}` : "";
    },
  };
}

export function resultsTable(data: PageData): HTMLElement {
  return sortableTable(columnsFor(data), data.rows, filterFor(data));
}
