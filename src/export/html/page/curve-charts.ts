// The charts with a curve for each solver. Each is undefined where the curves have nothing for it.
import { formatDuration } from "../../../core/units.ts";
import { grouped } from "../../../core/words.ts";
import { formatGap, formatShare, formatValue } from "../../words/figures.ts";
import { curveFrame, frameFor, linearAxis, logAxis } from "./axes.ts";
import { type Chart, dots, GAP_FIGURE, lines, solversIn, tips, visible } from "./charts.ts";
import type { Curves, PageData } from "./data.ts";

const STEPS = { z: "solver", strokeWidth: 2, curve: "step-after" } as const;

const endsOf = <Point extends { solver: string }>(points: Point[]): Point[] =>
  points.filter(({ solver }, at) => points[at + 1]?.solver !== solver);

export const timeLabel = ({ isRankedByCpu }: PageData): string => (isRankedByCpu ? "processor time" : "time");

export function sizeChart(curves: Curves[], measure: "ms" | "gap"): Chart | undefined {
  const isTime = measure === "ms";
  const all = curves.flatMap(({ solver, sizes }) =>
    sizes.flatMap(({ n, line, [measure]: value }) => {
      if (value === undefined) return [];
      const title = `${solver}\nn = ${n}: ${(isTime ? formatDuration : formatGap)(value)}`;
      return { solver, line: `${line} ${solver}`, n, value: isTime ? visible(value) : value, title };
    }),
  );
  if (all.length === 0) return undefined;
  const [sizes, values] = [all.map(({ n }) => n), all.map(({ value }) => value)];
  return {
    title: isTime ? "Time against n" : "Gap against n",
    remark: isTime
      ? "Medians of the solved tasks. Both axes are logarithmic, so a slope is an exponent."
      : "The solved tasks against the listed best values. Lower is better.",
    solvers: solversIn(all),
    draw(looks, width) {
      const points = all.map((point) => ({ ...point, ...looks(point.solver) }));
      const frame = isTime ? curveFrame(width) : frameFor(width, values, formatGap);
      const x = logAxis("x", sizes, frame, "n", grouped);
      const y = isTime
        ? logAxis("y", values, frame, "median time", formatDuration)
        : linearAxis("y", [0, ...values], frame, GAP_FIGURE.label, GAP_FIGURE.tick);
      const place = { x: "n", y: "value" };
      const marks = [
        x.marks,
        y.marks,
        lines(points, { ...place, z: "line" }),
        dots(points, { ...place, r: 3.5 }),
        tips(points, place),
      ];
      return { ...frame, x: x.scale, y: y.scale, marks };
    },
  };
}

export function cactusChart(curves: Curves[], data: PageData): Chart | undefined {
  if (curves.length === 0) return undefined;
  return {
    title: "Solved within a time",
    remark: "A cactus plot. Higher and further left is better.",
    solvers: solversIn(curves),
    draw(looks, width) {
      const points = curves.flatMap(({ solver, cactus }) =>
        [{ ms: cactus[0].ms, solved: 0 }, ...cactus].map(({ ms, solved }) => {
          const title = `${solver}\n${grouped(solved)} within ${formatDuration(ms)}`;
          return { solver, ms: visible(ms), solved, title, ...looks(solver) };
        }),
      );
      const frame = curveFrame(width);
      const x = logAxis(
        "x",
        points.map(({ ms }) => ms),
        frame,
        timeLabel(data),
        formatDuration,
      );
      const tickFormat = (count: number): string => (Number.isInteger(count) ? grouped(count) : "");
      const place = { x: "ms", y: "solved" };
      return {
        ...frame,
        x: x.scale,
        y: { label: "tasks solved", labelArrow: false, grid: true, ticks: 5, tickFormat },
        marks: [
          x.marks,
          lines(points, { ...place, ...STEPS }),
          dots(endsOf(points), { ...place, r: 4 }),
          tips(points, place),
        ],
      };
    },
  };
}

/** From here on the axis of ratios is logarithmic. */
const WIDE_RATIO = 4;

export function profileChart(all: Curves[], data: PageData): Chart | undefined {
  const curves = all.filter(({ profile }) => profile.length > 0);
  if (curves.every(({ profile }) => profile.every(({ share }) => share === 0))) return undefined;
  const measure = data.ranking?.objective?.name ?? timeLabel(data);
  const widest = Math.max(...curves.map(({ profile }) => profile[profile.length - 1].ratio));
  // Every curve goes on a little past the last step of any.
  const end = widest > 1 ? widest ** 1.04 : 1.1;
  return {
    title: "Performance profile",
    remark: `The share of the instances on which a solver's ${measure} is within a factor of the best solver's. Higher is better, and an unsolved instance never counts.`,
    solvers: solversIn(curves),
    draw(looks, width) {
      const points = curves.flatMap(({ solver, profile }) =>
        [...profile, { ...profile[profile.length - 1], ratio: end }].map(({ ratio, share }) => {
          const title = `${solver}\n${formatShare(share)} within ${formatValue(ratio)}×`;
          return { solver, ratio, share, title, ...looks(solver) };
        }),
      );
      const frame = curveFrame(width);
      const label = `factor from the best ${measure}`;
      const x = (end > WIDE_RATIO ? logAxis : linearAxis)("x", [1, end], frame, label, (ratio) => `${ratio}×`);
      const place = { x: "ratio", y: "share" };
      const lastSteps = points.filter((_, at) => points[at + 1]?.ratio === end && points[at].ratio < end);
      return {
        ...frame,
        x: x.scale,
        y: {
          label: "share of instances",
          labelArrow: false,
          grid: true,
          domain: [0, 1],
          ticks: 5,
          tickFormat: (share: number) => formatShare(share),
        },
        marks: [
          x.marks,
          lines(points, { ...place, ...STEPS }),
          dots(lastSteps, { ...place, r: 4 }),
          tips(points, place),
        ],
      };
    },
  };
}
