// The words of a report, shared by the terminal and the page.
import { groupBy } from "../core/lists.ts";
import { formatDuration, threeDigits } from "../core/units.ts";
import { isSuccess, VERDICTS, type Verdict } from "../core/verdict.ts";
import { counted, grouped, listed } from "../core/words.ts";
import { ALL_GROUPS, type Comparison, type Ranking, type RankingRow, type RunSummary, type Scaling } from "./types.ts";

export function formatTime(ms: number | null): string {
  return ms === null ? "" : formatDuration(ms);
}

export function formatRatio(ratio: number | null): string {
  return ratio === null ? "" : `${ratio >= 1 && ratio < 10 ? ratio.toFixed(2) : threeDigits(ratio)}×`;
}

/** Of a score or a metric: six digits, or all of those before the point. */
export function formatValue(value: number | null): string {
  if (value === null) return "";
  return Math.abs(value) >= 1e6 && Math.abs(value) < 1e15
    ? grouped(Math.round(value))
    : `${Number(value.toPrecision(6))}`;
}

/** With as many decimals as it takes for the two to differ. */
export function toldApart(
  a: number | null,
  b: number | null,
  format: (value: number, decimals: number) => string,
): string[] {
  const decimals = [1, 2, 3, 4, 5, 6].find((count) => format(a ?? 0, count) !== format(b ?? 0, count)) ?? 1;
  return [format(a ?? 0, decimals), format(b ?? 0, decimals)];
}

export function rankingHeadings(objective: Ranking["objective"]): string[] {
  return [">solved", ">only it", ">PAR-2", ...(objective ? [`>mean ${objective.name}`, ">relative"] : []), ">best on"];
}

export function rankingFigures(row: RankingRow, objective: Ranking["objective"]): string[] {
  const values = objective ? [formatValue(row.mean), row.relative?.toFixed(4) ?? ""] : [];
  return [
    `${grouped(row.solved)}/${grouped(row.tasks)}`,
    `${row.onlySolver ?? ""}`,
    formatTime(row.par2Ms),
    ...values,
    `${row.bestOn ?? ""}`,
  ];
}

/** Whether a label is among the first of its problem's ranking, or in none. */
export function leadingSolvers({ ranking }: RunSummary, most: number): (label: string) => boolean {
  const ranked = ranking?.rows.filter(({ rank }) => rank !== null) ?? [];
  const hidden = new Set(
    [...groupBy(ranked, ({ problem }) => problem).values()].flatMap((rows) =>
      rows.slice(most).map(({ solver }) => solver),
    ),
  );
  return (label) => !hidden.has(label);
}

export function formatInterval({ ciLow, ciHigh }: Pick<Comparison, "ciLow" | "ciHigh">): string {
  return ciLow === null ? "" : `${formatRatio(ciLow)} to ${formatRatio(ciHigh)}`;
}

export function formatExponent({ exponent, ciLow, ciHigh }: Scaling): string {
  return exponent === null ? "" : `n^${exponent.toFixed(2)} (${ciLow?.toFixed(2)} to ${ciHigh?.toFixed(2)})`;
}

export function failureCounts(verdicts: Record<Verdict, number>): string[] {
  const failed = VERDICTS.filter((verdict) => !isSuccess(verdict) && verdicts[verdict] > 0);
  return failed.map((verdict) => `${grouped(verdicts[verdict])} ${verdict}`);
}

export function runConclusion({ results, verdicts, finished, wallMs }: RunSummary): string {
  const time = wallMs === null ? "" : ` in ${formatDuration(wallMs)}`;
  const others = [
    ...(verdicts.UNCHECKED > 0 ? [`${grouped(verdicts.UNCHECKED)} UNCHECKED`] : []),
    ...failureCounts(verdicts),
  ];
  const share = `${grouped(verdicts.AC)} of ${counted(results, "task")} accepted`;
  if (!finished) return `The run is unfinished: ${share} so far${others.length > 0 ? `, with ${listed(others)}` : ""}.`;
  if (verdicts.UNCHECKED === results) {
    return `${results === 1 ? "The one task" : `All ${counted(results, "task")}`} gave an answer${time}, but no answer was checked.`;
  }
  if (others.length > 0) return `${share}${time}, with ${listed(others)}.`;
  return `${results === 1 ? "The one task" : `All ${counted(results, "task")}`} accepted${time}.`;
}

function against({ solver, baseline, speedup, ciLow, ciHigh, conclusion }: Comparison): string {
  if (speedup === null) return `${solver} was not timed`;
  if (conclusion === "tie") return `${solver} ties with ${baseline}`;
  if (conclusion === "faster")
    return `${solver} is ${formatRatio(speedup)} as fast as ${baseline} (${formatInterval({ ciLow, ciHigh })})`;
  if (conclusion !== "slower" || ciLow === null || ciHigh === null)
    return `${solver} cannot be told apart from ${baseline} on this evidence`;
  return `${baseline} is ${formatRatio(1 / speedup)} as fast as ${solver} (${formatInterval({ ciLow: 1 / ciHigh, ciHigh: 1 / ciLow })})`;
}

/** With `partial`, a solver need not have solved every instance. */
export function benchConclusion(summary: RunSummary, comparisons: Comparison[], partial = false): string {
  const overall = comparisons.filter(({ group }) => group === ALL_GROUPS);
  const sentences = [...groupBy(overall, ({ problem }) => problem)].map(([problem, rows]) => {
    const out = rows.filter(({ conclusion }) => conclusion === "disqualified").map(({ solver }) => solver);
    const running = rows.filter(({ solver }) => !out.includes(solver));
    const rivals = running
      .filter(({ solver, baseline }) => solver !== baseline)
      .sort((a, b) => (b.speedup ?? 0) - (a.speedup ?? 0));
    const alone = summary.solvers.find((row) => row.problem === problem && row.solver === running[0]?.solver);
    const clauses = [
      rivals.length > 0 &&
        (partial ? `over the ${counted(rivals[0].instances, "instance")} that both solved, ` : "") +
          against(rivals[0]) +
          (rivals.length > 1
            ? rivals[0].conclusion === "slower"
              ? ", its closest rival"
              : ", and no rival measured faster"
            : ""),
      rivals.length === 0 &&
        alone?.medianMs != null &&
        `${alone.solver} takes ${formatTime(alone.medianMs)} on the median instance`,
      out.length > 0 && `${listed(out)} ${out.length > 1 ? "are" : "is"} disqualified`,
    ];
    return `On ${problem}, ${clauses.filter(Boolean).join("; ") || "nothing was timed"}.`;
  });
  return [...(summary.finished && sentences.length > 0 ? [] : [runConclusion(summary)]), ...sentences].join(" ");
}

/** Names groups by the part of their paths that differs. */
export function groupNamer(groups: string[]): (group: string) => string {
  const paths = groups.filter((group) => group !== ALL_GROUPS).map((group) => group.split("/"));
  const isShared = (step: number): boolean =>
    paths.every((path) => path.length > step + 1 && path[step] === paths[0][step]);
  let shared = 0;
  while (paths.length > 0 && isShared(shared)) shared++;
  return (group) => group.split("/").slice(shared).join("/") || group;
}
