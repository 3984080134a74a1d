// Which charts of the page make each file of `--figures`. This is bundled apart, with its libraries.
import { GAP } from "../../core/column-names.ts";
import { grouped, said } from "../../core/words.ts";
import { type Chart, solversIn } from "../html/page/charts.ts";
import { cactusChart, profileChart, sizeChart, timeLabel } from "../html/page/curve-charts.ts";
import type { Curves, Measure, PageData, ProblemData } from "../html/page/data.ts";
import { duelChart, isNumber } from "../html/page/duel-chart.ts";
import { PRINTED } from "../html/page/palette.ts";
import { parameterCharts } from "../html/page/search-charts.ts";
import { sweepCharts } from "../html/page/sweep.ts";
import { type Panel, svgOf } from "./svg.ts";

export interface FigureFile {
  name: string;
  /** Missing where the run has no data for it. */
  svg?: string;
}

/** These keep a file under 1 MB. */
const [MOST_SWEEP_POINTS, MOST_PARAMETERS] = [1500, 24];

type Part = Panel & { omission?: string | false };

const leadingOf = (solvers: string[]): string[] => solvers.slice(0, PRINTED.length);

/** A solver has the same look in each of these. */
function curvePanels({ ranked, curves }: ProblemData, chartsOf: (curves: Curves[]) => (Chart | undefined)[]): Part[] {
  const solvers = leadingOf(ranked);
  const charts = chartsOf(solvers.flatMap((solver) => curves.filter((own) => own.solver === solver)));
  const omission = ranked.length > solvers.length && `only the first ${solvers.length} solvers of the ranking`;
  return charts.flatMap((chart) => (chart ? { chart, solvers, headings: [], omission } : []));
}

function scatterPanels({ duel }: ProblemData, data: PageData): Part[] {
  if (!duel?.measures[0].cells.slice(0, 2).flat().some(isNumber)) return [];
  const valued = ({ cells: [first, second] }: Measure): number =>
    first.filter((cell, at) => cell !== null && second[at] !== null).length;
  // Raw values of instances that differ in size all lie on the diagonal.
  const [ranked] = duel.measures;
  const measure = duel.measures.find((own) => own.name === GAP && 2 * valued(own) > valued(ranked)) ?? ranked;
  const isSample = duel.instances.length < duel.total;
  const omission =
    valued(measure) < duel.total &&
    `${grouped(valued(measure))} of ${grouped(duel.total)} instances, ${isSample ? "with the extremes" : "where both have a value"}`;
  const heading = `${data.ranking?.objective ? measure.name : timeLabel(data)} on each instance`;
  return [{ chart: duelChart(duel, measure, [0, 1]), solvers: duel.solvers, headings: [heading], omission }];
}

const sweepPanels = ({ sweeps }: ProblemData): Part[] =>
  sweeps.flatMap((sweep) => {
    const solvers = leadingOf(solversIn(sweep.points));
    const points = sweep.points
      .filter(({ solver }) => solvers.includes(solver))
      .slice(0, MOST_SWEEP_POINTS / sweeps.length);
    const omission =
      (sweep.note !== undefined || points.length < sweep.points.length) && "only the best variants of the best lines";
    const headings = said(
      points.some(({ solved, tasks }) => solved < tasks) && "a hollow point did not solve every task",
    );
    return sweepCharts({ ...sweep, points }).map((chart) => ({ chart, solvers, headings, omission }));
  });

function scalingPanels(own: ProblemData): Part[] {
  const points = own.curves.flatMap(({ sizes }) => sizes);
  if (points.every(({ n }) => n === points[0].n)) return [];
  const headings = said(points.some(({ line }) => line > 0) && "a line for each solver in each group");
  const parts = curvePanels(own, (curves) => [sizeChart(curves, "ms"), sizeChart(curves, "gap")]);
  return parts.map((part) => ({ ...part, headings }));
}

const FIGURES: [name: string, panelsOf: (own: ProblemData, data: PageData) => Part[]][] = [
  ["cactus.svg", (own, data) => curvePanels(own, (curves) => [cactusChart(curves, data)])],
  ["profile.svg", (own, data) => curvePanels(own, (curves) => [profileChart(curves, data)])],
  ["scatter.svg", scatterPanels],
  ["scaling.svg", scalingPanels],
  ["parameters.svg", sweepPanels],
];

export function figuresOf(data: PageData): FigureFile[] {
  const { problems, search } = data;
  return FIGURES.map(([name, panelsOf]) => {
    const parts = problems.flatMap((own) =>
      panelsOf(own, data).map((part) => ({
        ...part,
        headings: said(problems.length > 1 && own.problem, ...part.headings, part.omission),
      })),
    );
    const isOfSearch = search && panelsOf === sweepPanels;
    const isCut = isOfSearch && (search.parametersNote !== undefined || search.parameters.length > MOST_PARAMETERS);
    if (isOfSearch)
      parts.push(
        ...parameterCharts(search)
          .slice(0, MOST_PARAMETERS)
          .map((chart, at) => ({ chart, solvers: [], headings: said(isCut && at === 0 && "the main parameters") })),
      );
    return { name, svg: parts.length > 0 ? svgOf(parts) : undefined };
  });
}
