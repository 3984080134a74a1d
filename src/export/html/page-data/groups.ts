// Each solver in each group. Where there are too many groups, those that reverse the order or hold a failure stay.

import { MARGIN_OF_SINGLE_TIMES } from "../../../analysis/measures.ts";
import type { Series, Slice } from "../../../analysis/series.ts";
import type { Comparison } from "../../../analysis/types.ts";
import { getOrAdd, groupBy } from "../../../core/lists.ts";
import { naturalOrder } from "../../../core/natural-order.ts";
import { isSuccess, VERDICTS } from "../../../core/verdict.ts";
import { counted, grouped, said } from "../../../core/words.ts";
import { mean, quantile } from "../../../stats/describe.ts";
import { NOISE_MARGIN } from "../../../stats/intervals.ts";
import type { Report } from "../../types.ts";
import { solvedIn } from "../../words/figures.ts";
import type { GroupRow, Groups } from "../page/data.ts";
import { bytesOf, fitting, inTurns, rounded } from "./room.ts";

const BYTES_OF_A_ROW = 200;
const MOST_GROUPS = 200;
const MOST_LANES = 260;
const FEWEST_CHARTED = 3;

interface Figures extends Pick<GroupRow, "solved" | "tasks" | "par2Ms" | "mean" | "gap"> {
  slice: Slice;
  /** In a benchmark. */
  row: Comparison | undefined;
}

function figuresOf(slice: Slice, objective: string | undefined, row: Comparison | undefined): Figures {
  const { verdicts, instances, par2Ms } = slice.statistics();
  const values = objective === undefined ? [] : slice.valuesOf(objective);
  return {
    slice,
    row,
    solved: solvedIn(verdicts),
    tasks: instances,
    par2Ms,
    mean: values.length > 0 ? mean(values) : null,
    gap: slice.meanGap,
  };
}

/** By how much the first leads the second, or 0. Solving more outweighs the rest. */
function leadMeasure({ ranking, epochs, isRankedByCpu }: Report): (a: Figures, b: Figures) => number {
  const sign = ranking?.objective?.direction === "max" ? 1 : -1;
  const margin = Math.log1p(epochs && !isRankedByCpu ? NOISE_MARGIN : MARGIN_OF_SINGLE_TIMES);
  return (a, b) => {
    const more = a.solved / a.tasks - b.solved / b.tasks;
    if (more !== 0) return more > 0 ? 100 + more : 0;
    if (a.gap !== undefined && b.gap !== undefined) return Math.min(Math.max((b.gap - a.gap) / 100, 0), 99);
    if (ranking?.objective) {
      const [own, other] = [a.mean ?? Number.NaN, b.mean ?? Number.NaN];
      return Math.max((sign * (own - other)) / (Math.abs(own) + Math.abs(other)), 0) || 0;
    }
    const lead = Math.log(
      a.row?.speedup && b.row?.speedup && !isRankedByCpu
        ? a.row.speedup / b.row.speedup
        : (b.par2Ms ?? 0) / (a.par2Ms ?? 0),
    );
    return lead > margin ? Math.min(lead, 99) : 0;
  };
}

type Reversal = { group: string; ahead: number; behind: number; lead: number };

/** A group's case is who beats the winner there, or else its clearest. Each pair's clearest comes before any pair's second. */
function reversalsOf(
  figures: Map<string, (Figures | undefined)[]>,
  places: number[],
  leadOf: (a: Figures, b: Figures) => number,
): Reversal[] {
  const [winner, ...others] = [...places.keys()].sort((a, b) => places[a] - places[b]);
  const pairsOf = (behind: number): number[][] =>
    others.filter((ahead) => places[ahead] > places[behind]).map((ahead) => [ahead, behind]);
  const [againstWinner, rest] = [pairsOf(winner), others.flatMap(pairsOf)];
  const all: Reversal[] = [];
  for (const [group, own] of figures) {
    const clearestOf = (pairs: number[][]): Reversal | undefined => {
      let clearest: Reversal | undefined;
      for (const [ahead, behind] of pairs) {
        const [a, b] = [own[ahead], own[behind]];
        const lead = a && b ? leadOf(a, b) : 0;
        if (lead > (clearest?.lead ?? 0)) clearest = { group, ahead, behind, lead };
      }
      return clearest;
    };
    const found = clearestOf(againstWinner) ?? clearestOf(rest);
    if (found) all.push(found);
  }
  all.sort((a, b) => Number(b.behind === winner) - Number(a.behind === winner) || b.lead - a.lead);
  return inTurns([...groupBy(all, ({ ahead, behind }) => `${ahead} ${behind}`).values()]);
}

/** `places` are those of the series in the overall order. */
export function groupsOf(series: Series[], places: number[], report: Report, bytes: number): Groups {
  const figures = new Map<string, (Figures | undefined)[]>();
  const withVerdict = new Map<string, string>();
  const comparisons = new Map<string, Comparison>();
  for (const row of report.comparisons ?? [])
    if (row.problem === series[0].problem) comparisons.set(`${row.solver}\0${row.group}`, row);
  for (const [solver, { slice }] of series.entries()) {
    for (const [group, part] of slice.byGroup()) {
      const row = comparisons.get(`${series[solver].solver}\0${group}`);
      getOrAdd(figures, group, () => [])[solver] = figuresOf(part, report.ranking?.objective?.name, row);
      const { verdicts } = part;
      for (const verdict of VERDICTS)
        if (!isSuccess(verdict) && verdicts[verdict] > 0) getOrAdd(withVerdict, `${solver} ${verdict}`, () => group);
    }
  }
  const reversals = figures.size > 1 ? reversalsOf(figures, places, leadMeasure(report)) : [];
  const all = [...figures.keys()].sort(naturalOrder);
  const byWorth = [...new Set([...inTurns([reversals.map(({ group }) => group), [...withVerdict.values()]]), ...all])];
  const kept = fitting(
    byWorth.slice(0, MOST_GROUPS),
    bytes,
    (group) => bytesOf(group) + BYTES_OF_A_ROW * series.length,
  );
  const names = kept.toSorted(naturalOrder);
  const charted = kept
    .slice(0, Math.max(Math.floor(MOST_LANES / Math.max(series.length, 6)), FEWEST_CHARTED))
    .map((group) => names.indexOf(group));

  const rows = names.flatMap((name, group) =>
    (figures.get(name) ?? []).flatMap((own, solver): GroupRow[] => {
      if (!own) return [];
      const { slice, par2Ms, row, ...counts } = own;
      const ms =
        slice.times.length > 0
          ? [0.05, 0.25, 0.5, 0.75, 0.95].map((share) => rounded(quantile(slice.times, share)))
          : [];

      const [speedup, ciLow, ciHigh, par2] = [row?.speedup, row?.ciLow, row?.ciHigh, par2Ms].map((value) =>
        value ? rounded(value) : null,
      );
      const comparison =
        row && row.solver !== row.baseline ? { speedup, ciLow, ciHigh, conclusion: row.conclusion } : undefined;
      return [{ group, solver, ...counts, par2Ms: par2, ms, comparison }];
    }),
  );
  const shown = reversals.flatMap(({ group, ahead, behind }) =>
    names.includes(group) ? { group: names.indexOf(group), ahead, behind } : [],
  );
  const notes = said(
    charted.length < all.length &&
      `Of ${grouped(all.length)} groups, the charts show ${charted.length}${names.length < all.length ? ` and the table ${names.length}` : ""}.`,
    charted.length < all.length &&
      "Those that reverse the order of two solvers, or that hold a kind of failure, come first. by-group.csv has them all.",
    shown.length < reversals.length &&
      `The order is reversed in ${counted(reversals.length - shown.length, "more group")}, less clearly.`,
  );
  return {
    names,
    rows,
    charted: charted.sort((a, b) => a - b),
    reversals: shown,
    note: notes.join(" ") || undefined,
  };
}
