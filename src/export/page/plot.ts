// Draws any table that has a `plot`, from the roles of its columns. The page and `--figures` both use this, so it touches
// no element of the page.

import * as Plot from "@observablehq/plot";
import { groupBy, range } from "../../core/lists.ts";
import { compact, listedBriefly } from "../../core/words.ts";
import {
  type Column,
  columnWithRole,
  type Range,
  type Role,
  rowCount,
  type Span,
  type Table,
} from "../document/document.ts";
import { cellSpans, cellText, isNumeric } from "../document/format.ts";
import { shortLabels } from "../document/labels.ts";
import { CHARACTER_WIDTH, nameAxis, numberAxis } from "./axes.ts";
import type { Look } from "./palette.ts";

export type Looks = (series: string) => Look;

/** A row of the table, at its place in the plot. A coordinate is NaN where the row has no number for it. */
export interface Point extends Look {
  row: number;
  x: number;
  y: number;
  series: string;
  line: string;
  range?: Range;
  middle?: Range;
  marks: Span[];
}

export interface Drawing {
  options: Plot.PlotOptions;
  points: Point[];
}

const FRAME = { height: 280, marginTop: 26, marginRight: 20 };
const GREY = "#8a909c";
const PLACE = { x: "x", y: "y" };
const DASHED = { strokeDasharray: "4 3", strokeOpacity: 0.6 };
/** A logarithmic axis cannot show 0, so a time that reads as 0 is drawn at this. */
const LEAST_ON_LOG_AXIS = 1e-5;

const axisColumns = (chart: Table): Column[] =>
  (["x", "y"] as const).map((role) => columnWithRole(chart, role) as Column);

function roleTexts(chart: Table, role: Role): string[] {
  const column = columnWithRole(chart, role);
  return range(rowCount(chart)).map((row) => (column ? cellText(column.type, column.cells[row]) : ""));
}

export const seriesNames = (chart: Table): string[] => compact(...new Set(roleTexts(chart, "series")));

/** A cell that is a name lies at its `value`, or else at the place where its text first occurs. */
function coordinates(chart: Table, role: "x" | "y"): number[] {
  const column = columnWithRole(chart, role);
  const names = [...new Set(roleTexts(chart, role))];
  const floor = chart.plot?.scales?.[role] === "log" ? LEAST_ON_LOG_AXIS : Number.NEGATIVE_INFINITY;
  return range(rowCount(chart)).map((row) => {
    const [span] = column ? cellSpans(column.type, column.cells[row]) : [];
    if (span?.value !== undefined) return Math.max(span.value, floor);
    return span && column && !isNumeric(column.type) ? names.indexOf(span.text) : Number.NaN;
  });
}

function readPoints(chart: Table, looks: Looks): Point[] {
  const [xs, ys] = [coordinates(chart, "x"), coordinates(chart, "y")];
  const [series, lines] = [roleTexts(chart, "series"), roleTexts(chart, "line")];
  const cellAt = (role: Role, row: number) => columnWithRole(chart, role)?.cells[row] ?? null;
  return xs.map((x, row) => ({
    ...looks(series[row]),
    row,
    x,
    y: ys[row],
    series: series[row],
    line: lines[row] || series[row],
    range: (cellAt("range", row) ?? undefined) as Range | undefined,
    middle: (cellAt("middle", row) ?? undefined) as Range | undefined,
    marks: cellSpans("status", cellAt("mark", row)),
  }));
}

/** Plot takes one symbol for a mark, so each shape gets a mark of its own. */
export function dots<Dot extends Look>(points: Dot[], options: Plot.DotOptions): Plot.Markish {
  const byShape = [...groupBy(points, ({ shape }) => shape)];
  return byShape.map(([symbol, alike]) => Plot.dot(alike, { fill: "paint", ...options, symbol }));
}

/** Likewise, each dash pattern gets a mark of its own. */
export function lines<Vertex extends Look>(points: Vertex[], options: Plot.LineOptions): Plot.Markish {
  const byDashes = [...groupBy(points, ({ dashes }) => dashes)];
  return byDashes.map(([strokeDasharray, alike]) => Plot.line(alike, { stroke: "paint", ...options, strokeDasharray }));
}

const rangeEnds = ({ range }: Point): number[] => (range ? [range.low, range.high] : []);
const hasMark = (tone: Span["tone"]) => (point: Point) => point.marks.some((mark) => mark.tone === tone);

/** Whether a line joins the points of several series, as in a sweep. Such a line is grey. */
export const isMixedLine = (line: Pick<Point, "series">[]): boolean =>
  line.some(({ series }) => series !== line[0].series);

function lineMarks(points: Point[], isSteps: boolean): Plot.Markish {
  const vertices = [...groupBy(points, ({ line }) => line).values()].flatMap((line) => {
    const paint = isMixedLine(line) ? GREY : line[0].paint;
    return line.map((point) => ({ ...point, paint })).sort((a, b) => a.x - b.x);
  });
  return lines(vertices, {
    ...PLACE,
    z: "line",
    strokeWidth: isSteps ? 2 : 1.5,
    curve: isSteps ? "step-after" : "linear",
  });
}

/** For each line of steps, the point at which it reaches its final height. */
const lastSteps = (points: Point[]): Point[] =>
  [...groupBy(points, ({ line }) => line).values()].flatMap(
    (line) => line.findLast((point, index) => point.y !== line[index - 1]?.y) ?? [],
  );

function drawCurves(chart: Table, all: Point[], width: number): Drawing {
  const { shape, scales, includes = [], reference } = chart.plot ?? {};
  const [xColumn, yColumn] = axisColumns(chart);
  const points = all.filter((point) => !Number.isNaN(point.y));
  // A band can be far wider than its curve, so it does not stretch the axis, and is clipped.
  const heights = points.flatMap((point) => [point.y, ...(shape === "band" ? [] : rangeEnds(point))]);
  const y = numberAxis(
    "y",
    yColumn,
    [...heights, ...includes, ...(reference ? [reference.value] : [])],
    210,
    scales?.y,
  );
  const length = width - y.margin - FRAME.marginRight;
  const hasNames = !isNumeric(xColumn.type);
  const flagged = all.filter((point) => point.marks.length > 0);
  const names: string[] = [];
  for (const [row, text] of hasNames ? roleTexts(chart, "x").entries() : []) names[all[row].x] = text;
  const x = hasNames
    ? nameAxis(
        xColumn,
        Array.from(names, (name) => name ?? ""),
        flagged.map((point) => point.x),
        length,
      )
    : numberAxis(
        "x",
        xColumn,
        points.map((point) => point.x),
        length,
        scales?.x,
      );
  const ranged = points.filter((point) => point.range);
  const bar = { x: "x", y1: (point: Point) => point.range?.low, y2: (point: Point) => point.range?.high, clip: true };
  const isBand = shape === "band" && !hasNames;
  const dotted = shape === "steps" ? lastSteps(points) : isBand ? [] : points;
  // The points that have a ring are drawn last, and the first of them last of all, so that no other hides it.
  const ringed = points.filter(hasMark("good")).reverse();
  const radius = dotted.length > 100 ? 2 : 4;
  const marks = [
    x.marks,
    y.marks,
    reference && Plot.ruleY([reference.value], DASHED),
    reference && Plot.text([reference.value], { y: Number, text: () => reference.label, frameAnchor: "right", dy: 9 }),
    Plot.ruleX(flagged.filter(hasMark("wary")), { x: "x", stroke: "var(--wary)", ...DASHED }),
    hasNames && Plot.ruleX(flagged.filter(hasMark("bad")), { x: "x", stroke: "var(--bad)", strokeOpacity: 0.6 }),
    isBand
      ? Plot.areaY(ranged, { ...bar, fill: "paint", fillOpacity: 0.2 })
      : Plot.ruleX(ranged, { ...bar, stroke: "paint", strokeOpacity: 0.3, strokeWidth: 6 }),
    (isBand || shape !== "band") && lineMarks(points, shape === "steps"),
    dots(
      dotted.filter((point) => !ringed.includes(point)),
      { ...PLACE, r: radius },
    ),
    dots(ringed, { ...PLACE, r: 4 }),
    Plot.dot(points.filter(hasMark("bad")), {
      ...PLACE,
      r: 9,
      symbol: "times",
      stroke: "var(--bad)",
      ariaLabel: () => "cross",
    }),
    Plot.dot(ringed, { ...PLACE, r: 9, stroke: "currentColor", ariaLabel: () => "ring" }),
  ];
  const frame = { ...FRAME, height: FRAME.height - 42 + x.margin, marginLeft: y.margin, marginBottom: x.margin };
  return { options: { ...frame, x: x.scale, y: y.scale, marks: marks.map((mark) => mark || null) }, points };
}

const LANE = 13;
const NARROW_LANE = 9;
const GROUP_NAME = 26;
/** A chart of lanes that is taller than this has its axis at the top too. */
const TALL = 700;

function drawLanes(chart: Table, all: Point[], width: number): Drawing {
  const { scales, includes = [], reference } = chart.plot ?? {};
  const [rowGroups, series] = [roleTexts(chart, "group"), seriesNames(chart)];
  const groups = [...new Set(rowGroups)];
  const lane = series.length > 6 ? NARROW_LANE : LANE;
  const band = series.length * lane + GROUP_NAME;
  const points = all
    .filter((point) => !Number.isNaN(point.x))
    .map((point) => ({
      ...point,
      y: groups.indexOf(rowGroups[point.row]) * band + GROUP_NAME + series.indexOf(point.series) * lane,
    }));
  const values = [...points.flatMap((point) => [point.x, ...rangeEnds(point)]), ...includes];
  const positive = values.map((value) => (scales?.x === "log" ? Math.max(value, LEAST_ON_LOG_AXIS) : value));
  const x = numberAxis("x", columnWithRole(chart, "x") as Column, positive, width - 40, scales?.x);
  const depth = groups.length * band;
  const marginTop = depth > TALL ? 26 : 4;
  const names = shortLabels(groups, Math.floor((width - 40) / (CHARACTER_WIDTH + 0.5)));
  const bars = (role: "range" | "middle", style: Plot.RuleYOptions): Plot.Markish =>
    Plot.ruleY(
      points.filter((point) => point[role]),
      { y: "y", x1: (point) => point[role].low, x2: (point) => point[role].high, stroke: "paint", ...style },
    );
  const margin = 1 + (reference?.margin ?? 0);
  const marks = [
    x.marks,
    depth > TALL ? Plot.axisX(x.ticks, { anchor: "top", text: x.tickText, label: null }) : null,
    reference && Plot.rectX([0], { x1: reference.value / margin, x2: reference.value * margin, fillOpacity: 0.12 }),
    reference && Plot.ruleX([reference.value], { strokeOpacity: 0.6 }),
    bars("range", { strokeWidth: 1.5 }),
    bars("middle", { strokeWidth: 8, strokeOpacity: 0.5 }),
    dots(points, { ...PLACE, r: 4 }),
    Plot.text(names, { y: (_, at) => at * band + 10, frameAnchor: "left", dx: -16, fontWeight: 600 }),
  ];
  const frame = {
    height: marginTop + depth + x.margin,
    marginTop,
    marginBottom: x.margin,
    marginLeft: 20,
    marginRight: 20,
  };
  return { options: { ...frame, x: x.scale, y: { domain: [depth, 0], axis: null }, marks }, points };
}

/** How far outside the values an unsolved instance lies, as a share of their range. */
const EDGE = 0.05;

/** A point has the colour of the solver that is ahead. An unsolved instance lies on the edge where its solver is worst. */
function drawScatter(chart: Table, all: Point[], room: number, looks: Looks): Drawing {
  const columns = axisColumns(chart);
  const shown = all.filter(({ row }) => columns.every(({ cells }) => cells[row] !== null));
  const numbers = all.flatMap(({ x, y }) => [x, y]).filter((value) => !Number.isNaN(value));
  const width = Math.min(room, 560);
  const labels = shortLabels(
    columns.map(({ heading }) => heading),
    Math.floor(width / 8),
  );
  const [x, y] = (["x", "y"] as const).map((side, at) =>
    numberAxis(side, { ...columns[at], heading: labels[at] }, numbers, width - 80),
  );
  const [low, high] = x.scale.domain;
  const along = (share: number): number =>
    x.scale.type === "log" ? low * (high / low) ** share : low + (high - low) * share;
  const hasUnsolved = shown.some((point) => Number.isNaN(point.x + point.y));
  const isWorstOnTop = chart.plot?.direction !== "max";
  const edge = along(isWorstOnTop ? 1 + EDGE : -EDGE);
  const widened = isWorstOnTop ? [low, along(1 + 2 * EDGE)] : [along(-2 * EDGE), high];
  const domain = hasUnsolved ? widened : [low, high];
  const points = shown.map((point) => {
    const [first, second] = [point.x, point.y].map((value) => (Number.isNaN(value) ? edge : value));
    const isSolved = !Number.isNaN(point.x + point.y);
    const isLowerAhead = isSolved ? chart.plot?.direction === "min" : isWorstOnTop;
    const paint = first === second ? GREY : looks(columns[first < second === isLowerAhead ? 0 : 1].heading).paint;
    return { ...point, x: first, y: second, paint, isSolved };
  });
  const unsolved = [
    Plot.ruleX([edge], DASHED),
    Plot.ruleY([edge], DASHED),
    Plot.text(["unsolved"], { y: edge, frameAnchor: isWorstOnTop ? "left" : "right", dy: isWorstOnTop ? -9 : 9 }),
  ];
  const marks = [
    x.marks,
    y.marks,
    Plot.line([low, high], { x: Number, y: Number, strokeOpacity: 0.5, strokeWidth: 1 }),
    hasUnsolved ? unsolved : null,
    Plot.dot(
      points.filter(({ isSolved }) => isSolved),
      { ...PLACE, fill: "paint", fillOpacity: 0.7, r: points.length > 300 ? 2 : 3.5 },
    ),
    Plot.dot(
      points.filter(({ isSolved }) => !isSolved),
      { ...PLACE, stroke: "paint", symbol: "times", r: 4 },
    ),
  ];
  const frame = { ...FRAME, width, height: width - y.margin + 48, marginLeft: y.margin, marginBottom: x.margin };
  return { options: { ...frame, x: { ...x.scale, domain }, y: { ...y.scale, domain }, marks }, points };
}

export function drawPlot(chart: Table, looks: Looks, width: number): Drawing {
  const shape = chart.plot?.shape;
  const draw = shape === "scatter" ? drawScatter : shape === "lanes" ? drawLanes : drawCurves;
  const { options, points } = draw(chart, readPoints(chart, looks), width, looks);
  return { options: { width, ...options }, points };
}

const MARK_NAMES = { good: "Ring", bad: "Cross", wary: "Dashed line", notice: "" };
const PLACES_NAMED = 20;

/** Says what each kind of mark in a plot means. Along an axis of names it also says where they are. */
export function markLegend(chart: Table): string[] {
  const [marks, places] = [columnWithRole(chart, "mark"), roleTexts(chart, "x")];
  const hasNames = !isNumeric(axisColumns(chart)[0].type);
  const all = (marks?.cells ?? []).flatMap((cell, row) => cellSpans("status", cell).map((span) => ({ ...span, row })));
  return [...groupBy(all, ({ text }) => text)].map(([text, alike]) => {
    const { tone = "notice" } = alike[0];
    const where = hasNames
      ? `, at ${listedBriefly([...new Set(alike.map(({ row }) => places[row]))], PLACES_NAMED)}`
      : "";
    return `${tone === "bad" && hasNames ? "Solid red line" : MARK_NAMES[tone]}: ${text}${where}.`;
  });
}
