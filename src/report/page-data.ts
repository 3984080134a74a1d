// Chooses and aggregates what the page shows, so that its size does not grow with the run's.
import { range } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import type { Result } from "../core/result.ts";
import { formatDuration, formatSize, MIB } from "../core/units.ts";
import { isSuccess } from "../core/verdict.ts";
import { counted, grouped, shortened } from "../core/words.ts";
import type { RunRecord } from "../journal/record.ts";
import { median, quantile } from "../stats/describe.ts";
import type { Curves, PageData, PageRow } from "./page/data.ts";
import { leadingSolvers } from "./sentences.ts";
import { type Series, type Slice, summarisedMetrics } from "./series.ts";
import { ALL_GROUPS, type Report } from "./types.ts";

const MOST_ROWS = 3000;
const MOST_ROW_BYTES = 2 * MIB;
const MOST_FAILURES = 12;
const MOST_GROUPS = 16;
const MOST_SOLVERS = 100;
const MOST_POINTS = 120;
const LONGEST_DETAIL = 700;

/** Safe inside a script element. */
export function embeddedJson(value: unknown): string {
  return JSON.stringify(value).replaceAll("<", "\\u003c");
}

function sizeCurve(slice: Slice, aggregated: Set<string>): Curves["sizes"] {
  let parts = slice.bySize().filter(([n = 0, { times }]) => n > 0 && times.length > 0);
  if (parts.length > MOST_POINTS) {
    const [smallest = 1, largest = 1] = [parts[0][0], parts[parts.length - 1][0]];
    const step = Math.log(largest / smallest) / (MOST_POINTS - 1);
    parts = slice.splitBy(({ n = 0 }) => (n > 0 ? Math.round(Math.log(n / smallest) / step) : undefined));
    parts = parts.filter(([bin, { times }]) => bin !== undefined && times.length > 0);
    aggregated.add("Neighbouring sizes are merged in the chart of time against n.");
  }
  const points = parts.map(([, part]) => ({
    n: median(part.buckets.map(({ n = 0 }) => n)),
    ms: quantile(part.times, 0.5),
  }));
  return points.sort((a, b) => a.n - b.n);
}

function curvesOf({ problem, solver, slice }: Series, aggregated: Set<string>): Curves {
  const { times } = slice;
  const groups = slice.byGroup().filter(([, part]) => part.times.length > 0);
  if (groups.length > MOST_GROUPS)
    aggregated.add(`Charts show the first ${MOST_GROUPS} groups; by-group.csv has them all.`);
  const points = Math.min(times.length, MOST_POINTS);
  if (points < times.length) aggregated.add(`Each cactus curve is drawn through ${MOST_POINTS} of its points.`);
  const ranks = range(points).map((point) => Math.round((point * (times.length - 1)) / Math.max(points - 1, 1)));
  return {
    problem,
    solver,
    sizes: sizeCurve(slice, aggregated),
    groups: groups.slice(0, MOST_GROUPS).map(([group, part]) => {
      return { group, ms: [0.05, 0.25, 0.5, 0.75, 0.95].map((share) => quantile(part.times, share)) };
    }),
    cactus: ranks.map((rank) => ({ ms: times[rank], solved: rank + 1 })),
  };
}

function rowOf(record: RunRecord, { instance, problem, solver, verdict, n, solveMs, extras }: Result): PageRow {
  const names = { instance: record.instances[instance], problem, solver: record.labelOf(solver) };
  return {
    ...names,
    verdict,
    n: n ?? null,
    solveMs: solveMs ?? null,
    detail: shortened(extras?.detail ?? "", LONGEST_DETAIL),
    seed: record.plan.solvers[solver]?.seed,
    result: extras?.result && shortened(extras.result, LONGEST_DETAIL),
    metrics: extras?.metrics,
  };
}

/** Every result of a small run; of a large one, the first failures and each solver's slowest. */
function chooseRows(record: RunRecord, series: Series[]): PageRow[] {
  const everything = record.results.size <= MOST_ROWS;
  const failures: PageRow[] = [];
  record.results.forEachAnnotated((result) => {
    if (!isSuccess(result.verdict) && (everything || failures.length < MOST_ROWS / 2))
      failures.push(rowOf(record, result));
  });
  const quota = Math.ceil(MOST_ROWS / 2 / series.length);
  const chosen = everything
    ? record.results.filter(({ verdict }) => isSuccess(verdict))
    : series
        .flatMap(({ slice }) => slice.slowest(quota))
        .sort((a, b) => a - b)
        .map((task) => record.results.read(task));
  const successes = chosen.map((result) => rowOf(record, record.reported(result)));
  const rows = [...failures, ...successes];
  if (Buffer.byteLength(embeddedJson(rows)) <= MOST_ROW_BYTES) return rows;
  let bytes = 0;
  return rows.filter((row) => {
    bytes += Buffer.byteLength(embeddedJson(row));
    return bytes <= MOST_ROW_BYTES;
  });
}

function describeMachine({ host, cpu, cores, memoryBytes, os, node }: Machine): string {
  return `${host}: ${cores} × ${cpu}, ${formatSize(memoryBytes)}, ${os}, Node ${node}`;
}

function settingsOf({ start, end }: RunRecord, { repeats, epochs = 0 }: Report): PageData["settings"] {
  const { timeoutMs, memoryBytes, outputBytes } = start.plan.limits;
  const settings = {
    command: shortened(start.commandLine.join(" "), 1000),
    started: start.startedAt,
    machine: describeMachine(start.machine),
    workers: shortened(end?.workers.map(describeMachine).join("\n") ?? "", 10_000),
    jobs: String(start.jobs ?? ""),
    limits: `${formatDuration(timeoutMs)}, ${formatSize(memoryBytes)} of memory, ${formatSize(outputBytes)} of output`,
    timing: repeats === undefined ? "each task once" : `${counted(repeats, "repeat")} in ${counted(epochs, "epoch")}`,
    solvepool: start.version,
  };
  return Object.entries(settings).filter(([, value]) => value !== "");
}

export function pageDataOf(record: RunRecord, series: Series[], report: Report): PageData {
  const aggregated = new Set<string>();
  const isShown = leadingSolvers(report, MOST_SOLVERS);
  if (!series.every(({ solver }) => isShown(solver))) {
    aggregated.add(
      `Tables and charts show the first ${MOST_SOLVERS} solvers of the ranking; the CSV files have them all.`,
    );
  }
  const curves = series
    .filter(({ solver, slice }) => isShown(solver) && slice.times.length > 0)
    .map((one) => curvesOf(one, aggregated));
  const rows = chooseRows(record, series);
  if (rows.length < report.results) {
    const shown = `${grouped(rows.length)} of ${grouped(report.results)} results`;
    aggregated.add(`The table holds ${shown}: the first failures and each solver's slowest. results.csv has them all.`);
  }
  const failures: PageData["failures"] = [];
  record.results.forEachAnnotated((result) => {
    if (isSuccess(result.verdict) || failures.length === MOST_FAILURES) return;
    failures.push({ ...rowOf(record, result), picture: result.extras?.picture });
  });
  const charted = new Set([ALL_GROUPS, ...curves.flatMap(({ groups }) => groups.map(({ group }) => group))]);
  return {
    warnings: report.warnings.slice(0, 50),
    aggregated: [...aggregated],
    solvers: report.solvers.filter(({ solver }) => isShown(solver)),
    ranking: report.ranking && { ...report.ranking, rows: report.ranking.rows.filter(({ solver }) => isShown(solver)) },
    metrics: summarisedMetrics(record),
    comparisons: report.comparisons?.filter(({ group, solver }) => charted.has(group) && isShown(solver)) ?? [],
    scaling: report.scaling?.filter(({ solver }) => isShown(solver)) ?? [],
    curves,
    failures,
    failureCount: report.results - report.verdicts.AC - report.verdicts.UNCHECKED,
    rows,
    settings: settingsOf(record, report),
  };
}
