import { sum } from "../../../core/lists.ts";
import { VERDICT_NAMES, VERDICTS, type Verdict } from "../../../core/verdict.ts";
import { counted, grouped, said, shortened } from "../../../core/words.ts";
import { formatTime, formatValue } from "../../words/figures.ts";
import type { PageData, PageRow } from "./data.ts";
import { badge, type Child, choice, detail, element, instanceLink, linkTo, name } from "./dom.ts";
import { type Column, type Filter, numberColumn, searchBox, sortableTable } from "./sortable.ts";

const KEY = "results";
const ANY = ["", "any"];

export function verdictBadge(verdict: Verdict, text: string = verdict): HTMLElement {
  return Object.assign(badge(text, verdict) as HTMLElement, { title: VERDICT_NAMES[verdict] });
}

export function fileLinks({ files }: PageRow): Child {
  const links = Object.entries(files ?? {}).map(([kind, path]) => linkTo(path, kind));
  return files && element("span.files", ...links);
}

function columnsFor({ metrics, ...whereabouts }: PageData): Column<PageRow>[] {
  const metricColumn = (metric: string): Column<PageRow> =>
    numberColumn(metric, ({ metrics: own = {} }) => (Object.hasOwn(own, metric) ? own[metric] : null), formatValue);
  return [
    ["instance", (row) => row.instance, (row) => instanceLink(row.instance, whereabouts)],
    ["problem", (row) => row.problem],
    ["solver", (row) => row.solver, (row) => row.solver && name(row.solver)],
    [">seed", (row) => row.seed],
    ["verdict", (row) => row.verdict, (row) => verdictBadge(row.verdict)],
    [">n", (row) => row.n],
    numberColumn("time", (row) => row.solveMs, formatTime),
    ["result", (row) => row.result, (row) => row.result && name(row.result)],
    ...metrics.map(metricColumn),
    ["detail", (row) => row.detail || null, (row) => row.detail && detail(row.detail)],
    ["files", (row) => row.files && Object.keys(row.files).join(), fileLinks],
  ];
}

function filterFor({ rows, verdicts: counts, solvers: summaries }: PageData): Filter<PageRow> {
  const { box, words } = searchBox("Filter by name or reason", KEY);
  const present = VERDICTS.filter((verdict) => counts[verdict] > 0);
  const named = present.map((own) => [own, `${own}: ${VERDICT_NAMES[own]} (${grouped(counts[own])})`]);
  const labels = said(...new Set(rows.map(({ solver }) => solver))).map((label) => [label, shortened(label, 120)]);
  const [verdicts, solvers] = [choice(KEY, "verdict", [ANY, ...named]), choice(KEY, "solver", [ANY, ...labels])];
  const fits = (row: PageRow, word: string): boolean => {
    // AC is no part of "each".
    if (VERDICTS.some((verdict) => verdict.toLowerCase() === word)) return row.verdict.toLowerCase() === word;
    return `${row.instance} ${row.problem} ${row.solver} ${VERDICT_NAMES[row.verdict]} ${row.detail}`
      .toLowerCase()
      .includes(word);
  };
  const [verdict, solver] = [verdicts.select, solvers.select];
  return {
    key: KEY,
    controls: [box, verdicts.field, ...(labels.length > 1 ? [solvers.field] : [])],
    accepts: (row) =>
      ["", row.verdict].includes(verdict.value) &&
      ["", row.solver].includes(solver.value) &&
      words().every((word) => fits(row, word)),
    remark(matching) {
      const own = solver.value
        ? summaries.filter((row) => row.solver === solver.value).map((row) => row.verdicts)
        : [counts];
      const inRun = sum(own.flatMap((each) => (verdict.value ? each[verdict.value as Verdict] : Object.values(each))));
      if (box.value === "") return inRun > matching ? `; the run has ${grouped(inRun)}, all in results.csv` : "";
      const leftOut = sum(Object.values(counts)) - rows.length;
      return leftOut > 0 ? `; results.csv also has the ${counted(leftOut, "task")} that this table leaves out` : "";
    },
  };
}

export function resultsTable(data: PageData): HTMLElement {
  return sortableTable(data.rows, columnsFor(data), filterFor(data));
}
