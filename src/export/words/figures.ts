// Figures and phrases that are shared by the terminal and the page.

import { ALL_GROUPS, type Comparison, VIRTUAL_BEST } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { formatDuration, threeDigits } from "../../core/units.ts";
import { isSuccess, VERDICTS, type Verdict } from "../../core/verdict.ts";
import { grouped, shortened } from "../../core/words.ts";
import type { RunSummary, Scaling } from "../types.ts";

const SMALLEST_SPEEDUP = 0.1;

export function formatTime(ms: number | null = null): string {
  return ms === null ? "" : formatDuration(ms);
}

export function formatRatio(ratio: number | null = null): string {
  return ratio === null ? "" : `${ratio >= 1 && ratio < 10 ? ratio.toFixed(2) : grouped(Number(threeDigits(ratio)))}×`;
}

/** "1,250× slower" is read more easily than 0.0008×. */
export function formatSpeedup(ratio: number | null = null): string {
  return ratio !== null && ratio < SMALLEST_SPEEDUP ? `${formatRatio(1 / ratio)} slower` : formatRatio(ratio);
}

/** A variant's revision and values are at the end of its label, and must stay. */
export function shortLabel(label: string): string {
  const [, base = label, rest = ""] = /^(.*?)((?:@[^\s@]+)?\[[\w.-]+=.*|@[^\s@]+)$/s.exec(label) ?? [];
  return shortened(base, 40) + shortened(rest, 60);
}

/** "1.in (mine, seed 2)". */
export function taskLabel({ instance, solver, seed }: { instance: string; solver: string; seed?: number }): string {
  return solver ? `${instance} (${solver}${seed === undefined ? "" : `, seed ${seed}`})` : instance;
}

/** Of a run that is not finished. */
export const stateOf = ({ isUnderWay }: { isUnderWay: boolean }): string => (isUnderWay ? "under way" : "unfinished");

/** A label with its file, where `files` has one for it. */
export function labelWithFile(label: string, files: Record<string, string> = {}): string {
  return Object.hasOwn(files, label) ? `${label} (${files[label]})` : label;
}

/** Of a score or a metric: six digits, or all of those before the point. */
export function formatValue(value: number | null = null): string {
  if (value === null) return "";
  return Math.abs(value) >= 1e6 && Math.abs(value) < 1e21
    ? grouped(Math.round(value))
    : `${Number(value.toPrecision(6))}`;
}

const LARGEST_SHARE = 10_000;

/** In percent. */
export function formatShare(share: number | null = null): string {
  if (share === null) return "";
  if (Math.abs(share) > LARGEST_SHARE)
    return `${share > 0 ? "over" : "under"} ${formatShare(Math.sign(share) * LARGEST_SHARE)}`;
  return `${grouped(Number((100 * share).toPrecision(Math.abs(share) < 0.01 ? 2 : 3)))}%`;
}

/** `gap` is in percent. */
export const formatGap = (gap: number | null = null): string =>
  gap === null ? "" : Math.abs(gap) >= 0.1 && Math.abs(gap) < 100 ? `${gap.toFixed(2)}%` : formatShare(gap / 100);

/** With all their digits, where six are the same. */
export function valuesToldApart(a: number | null, b: number | null): string[] {
  return a !== b && formatValue(a) === formatValue(b) ? [`${a}`, `${b}`] : [formatValue(a), formatValue(b)];
}

/** Keeps the rows whose solver is among the first of its problem's ranking, or in none. */
export function leadingRows(
  { ranking }: RunSummary,
  most: number,
): <Row extends { solver: string }>(rows?: Row[]) => Row[] {
  const ranked = ranking?.rows.filter(({ solver }) => solver !== VIRTUAL_BEST) ?? [];
  const trailing = [...groupBy(ranked, ({ problem }) => problem).values()].flatMap((rows) => rows.slice(most));
  const hidden = new Set(trailing.map(({ solver }) => solver));
  return (rows = []) => rows.filter(({ solver }) => !hidden.has(solver));
}

/** Those of one problem, whose rows of the ranking these are. */
export function byRank<Row extends { solver: string }>(rows: Row[], ranking: { solver: string }[]): Row[] {
  const places = new Map(ranking.map(({ solver }, place) => [solver, place]));
  return rows.toSorted((a, b) => (places.get(a.solver) ?? 0) - (places.get(b.solver) ?? 0));
}

export const solvedIn = ({ AC, UNCHECKED }: Record<Verdict, number>): number => AC + UNCHECKED;

export function formatInterval({ ciLow, ciHigh }: Pick<Comparison, "ciLow" | "ciHigh">): string {
  if (ciLow === null || ciHigh === null) return "";
  return ciLow < SMALLEST_SPEEDUP && ciHigh < 1
    ? `${formatRatio(1 / ciHigh)} to ${formatRatio(1 / ciLow)} slower`
    : `${formatRatio(ciLow)} to ${formatRatio(ciHigh)}`;
}

export function formatExponent({ exponent, ciLow, ciHigh }: Scaling): string {
  const [value, low, high] = [exponent, ciLow, ciHigh].map((own) => own?.toFixed(2).replace("-0.00", "0.00"));
  return exponent === null ? "" : `n^${value} (${low} to ${high})`;
}

export function notAccepted(verdicts: Record<Verdict, number>): string[] {
  const others = [...VERDICTS.filter(isSuccess), ...VERDICTS.filter((verdict) => !isSuccess(verdict))].slice(1);
  return others.filter((verdict) => verdicts[verdict] > 0).map((verdict) => `${grouped(verdicts[verdict])} ${verdict}`);
}

export function against({ solver, baseline, speedup, ciLow, ciHigh, conclusion }: Comparison): string {
  if (speedup === null) return `${solver} and ${baseline} were not timed on the same instances`;
  if (conclusion === "tie") return `${solver} ties with ${baseline}`;
  if (conclusion === "faster")
    return `${solver} is ${formatRatio(speedup)} as fast as ${baseline} (${formatInterval({ ciLow, ciHigh })})`;
  if (conclusion !== "slower" || ciLow === null || ciHigh === null)
    return `${solver} cannot be told apart from ${baseline} on this evidence`;
  return `${baseline} is ${formatRatio(1 / speedup)} as fast as ${solver} (${formatInterval({ ciLow: 1 / ciHigh, ciHigh: 1 / ciLow })})`;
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
