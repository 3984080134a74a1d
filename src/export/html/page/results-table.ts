import { sum } from "../../../core/lists.ts";
import { VERDICT_NAMES, VERDICTS, type Verdict } from "../../../core/verdict.ts";
import { grouped, said, shortened } from "../../../core/words.ts";
import { formatTime, formatValue } from "../../words/figures.ts";
import type { PageData, PageRow } from "./data.ts";
import { badge, type Child, choice, element, instanceName, name } from "./dom.ts";
import { type Column, type Filter, numberColumn, searchBox, sortableTable } from "./sortable.ts";

const ANY = ["", "any"];

export function verdictBadge(verdict: Verdict, text: string = verdict): HTMLElement {
  return Object.assign(badge(text, verdict) as HTMLElement, { title: VERDICT_NAMES[verdict] });
}

export function fileLinks({ files }: PageRow): Child {
  const links = Object.entries(files ?? {}).map(([kind, path]) =>
    Object.assign(element("a", kind), { href: path.split("/").map(encodeURIComponent).join("/"), title: path }),
  );
  return files && element("span.files", ...links);
}

function columnsFor({ metrics, root }: PageData): Column<PageRow>[] {
  const metricColumn = (metric: string): Column<PageRow> =>
    numberColumn(metric, ({ metrics: own = {} }) => (Object.hasOwn(own, metric) ? own[metric] : null), formatValue);
  return [
    ["instance", (row) => row.instance, (row) => instanceName(row.instance, root)],
    ["problem", (row) => row.problem],
    ["solver", (row) => row.solver, (row) => row.solver && name(row.solver)],
    [">seed", (row) => row.seed],
    ["verdict", (row) => row.verdict, (row) => verdictBadge(row.verdict)],
    [">n", (row) => row.n],
    numberColumn("time", (row) => row.solveMs, formatTime),
    ["result", (row) => row.result, (row) => row.result && name(row.result)],
    ...metrics.map(metricColumn),
    ["detail", (row) => row.detail || null, (row) => row.detail && element("div.detail", row.detail)],
    ["files", (row) => row.files && Object.keys(row.files).join(), fileLinks],
  ];
}

function filterFor({ rows, verdicts: counts, solvers: summaries }: PageData): Filter<PageRow> {
  const { box, words } = searchBox("Filter by name or reason");
  const present = VERDICTS.filter((verdict) => counts[verdict] > 0);
  const named = present.map((own) => [own, `${own}: ${VERDICT_NAMES[own]} (${grouped(counts[own])})`]);
  const labels = said(...new Set(rows.map(({ solver }) => solver))).map((label) => [label, shortened(label, 120)]);
  const [verdicts, solvers] = [choice("verdict", [ANY, ...named]), choice("solver", [ANY, ...labels])];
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
      const inRun = sum(own.flatMap((each) => (verdict.value ? each[verdict.value as Verdict] : Object.values(each))));
      return box.value === "" && inRun > matching ? `; the run has ${grouped(inRun)}` : "";
    },
  };
}

export function resultsTable(data: PageData): HTMLElement {
  return sortableTable(data.rows, columnsFor(data), filterFor(data));
}
