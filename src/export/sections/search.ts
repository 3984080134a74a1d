// What `tune` has found. An estimate is the model's, for a typical training instance. Only the final test measures a gain.

import { runObjective } from "../../analysis/measures.ts";
import type { Effect } from "../../analysis/tuning/effects.ts";
import { START_VARIANT, tuningSpec } from "../../analysis/tuning/outcomes.ts";
import type { TuningFindings } from "../../analysis/tuning/tuning.ts";
import { isChoice } from "../../core/space/space.ts";
import { settingStatuses } from "../csv/trials.ts";
import { type Extent, type List, list, type Section, section, type Table, table } from "../document/document.ts";
import { replayCommand } from "../replay.ts";
import type { RunView } from "../report.ts";
import { describeFailure } from "../sentences/tune-findings.ts";
import { measureName, settingText } from "../sentences/tuning.ts";
import { SOLVED } from "./columns.ts";

const REJECTED_SHOWN = 5;
const PARAMETERS_CHARTED = 24;

type SearchView = RunView & { tuning: TuningFindings };

const estimateType = ({ record }: SearchView): "value" | "time" => (runObjective(record) ? "value" : "time");

const whichIsBetter = ({ record }: SearchView): string =>
  `${runObjective(record)?.direction === "max" ? "Higher" : "Lower"} is better.`;

/** The size of an effect is given only where the results show that there is one. */
function parameterTable({ record, report, tuning }: SearchView): Table | undefined {
  const { best, test, start = {}, parameters = [] } = report;
  // Where the start is kept, the setting beside it is the finalist that did not beat it.
  const [heading, setting] = tuning.chosen === START_VARIANT ? ["finalist", test?.params] : ["best", best?.params];
  const effects = new Map(parameters.map((parameter) => [parameter.name, parameter]));
  const names = [...new Set([...effects.keys(), ...tuningSpec(record).space.parameters.map(({ name }) => name)])];
  const value = (setting: Record<string, string>, name: string) => ({
    text: Object.hasOwn(setting, name) ? setting[name] || '""' : "(inactive)",
  });
  const note = `Effect is how much worse ${measureName(record)} is at a parameter's worst value than at its best, as the search estimates it.`;
  return table(
    best ? names : [],
    [
      ["parameter", "name", (name) => name],
      setting && [heading, "value", (name) => value(setting, name)],
      ["start", "value", (name) => value(start, name)],
      ["effect", "share", (name) => (effects.get(name)?.matters ? effects.get(name)?.effect : null), { note }],
      ["matters", "text", (name) => (effects.has(name) ? (effects.get(name)?.matters ? "yes" : "not shown") : null)],
    ],
    { source: "best.json" },
  );
}

function finalTestTable(run: SearchView): Table | undefined {
  const { test } = run.report;
  if (!test) return undefined;
  const { tasks, gain, ciLow, ciHigh } = test;
  const isChosen = run.tuning.tests.at(-1)?.variant === run.tuning.chosen;
  const gainType = test.gainIsShare ? "share" : "value";
  return table(
    [
      { name: isChosen ? "best" : "finalist", tasks, solved: test.solved, mean: test.mean },
      { name: "start", tasks, solved: test.startSolved, mean: test.startMean },
    ],
    [
      ["setting", "text", ({ name }) => name],
      SOLVED,
      [
        `${test.gainIsShare ? "geometric mean" : "mean"} ${measureName(run.record)}`,
        estimateType(run),
        ({ mean }) => mean,
      ],
      ["gain", gainType, (_, row) => (row === 0 ? gain : null)],
      [
        "95% interval",
        gainType,
        (_, row) => (row === 0 && ciLow !== null && ciHigh !== null ? { low: ciLow, high: ciHigh } : null),
      ],
    ],
    {
      title: "The final test, on the same unseen instances and seeds",
      notes: [Math.min(test.solved, test.startSolved) < tasks && "The means cover the tasks that both solved."],
    },
  );
}

function rejectedList({ report: { rejected = [] } }: SearchView): List | undefined {
  const items = rejected
    .slice(0, REJECTED_SHOWN)
    .map(({ params, reason, command }) => ({ title: `Rejected ${settingText(params)}`, text: reason, command }));
  return list(items, { total: rejected.length, source: "trials.csv" });
}

function courseChart(run: SearchView): Table | undefined {
  const { leaderChanges, trials } = run.tuning;
  const start = trials.find(({ variant }) => variant === START_VARIANT)?.estimate ?? null;
  return table(
    leaderChanges,
    [
      ["tasks spent", "count", ({ tasks }) => tasks, { role: "x" }],
      [`estimated ${measureName(run.record)}`, estimateType(run), ({ estimate }) => estimate, { role: "y" }],
      ["setting", "detail", ({ variant }) => settingText(run.record.variants[variant].params)],
    ],
    {
      title: "The best setting against the budget",
      plot: {
        shape: "steps",
        scales: { x: "linear" },
        reference: start === null ? undefined : { value: start, label: "start" },
      },
      notes: [
        whichIsBetter(run),
        "Each value is what the whole search estimates for the setting that led then, on a typical training instance. Only the final test says what was gained.",
      ],
    },
  );
}

/**
 * A chart for each parameter. It shows the change from the best setting and no level, since that setting has its one
 * estimate among the settings tried.
 */
function parameterCharts(run: SearchView): (Table | undefined)[] {
  const { record, report, tuning } = run;
  const curves = tuning.effects.slice(0, PARAMETERS_CHARTED).map((effect) => {
    const parameter = tuningSpec(record).space.parameters[effect.parameter];
    const chosen = Object.entries(report.best?.params ?? {}).find(([name]) => name === parameter.name)?.[1];
    const isChosen = ({ value }: Effect["curve"][0]): boolean =>
      value === chosen || (!isChoice(parameter) && Number(value) === Number(chosen));
    const base = (effect.curve.find(isChosen) ?? effect.curve[0]).cost;
    const change = (cost: number): number => (cost - base) / (effect.loss === null ? 1 : Math.abs(base));
    const points = effect.curve.map((point) => ({
      value: point.value,
      isChosen: isChosen(point),
      change: change(point.cost),
      range: {
        low: Math.min(change(point.low), change(point.high)),
        high: Math.max(change(point.low), change(point.high)),
      },
    }));
    return { ...effect, parameter, points };
  });
  // On an axis of its own, an effect that is only noise would look as large as any. So it gets that of the least real one.
  const least = curves.findLast(({ matters }) => matters);
  return curves.map(({ parameter, points, matters, loss }) => {
    const type = loss === null ? "value" : "share";
    const yardstick =
      least?.points.map(({ change }) => change) ?? points.flatMap(({ range }) => [range.low, range.high]);
    const scale = !isChoice(parameter) && parameter.isLog ? "log" : "linear";
    return table(
      points,
      [
        isChoice(parameter)
          ? [parameter.name, "text", ({ value }) => value || '""', { role: "x" }]
          : [parameter.name, "value", ({ value }) => Number(value), { role: "x" }],
        [`estimated change in ${measureName(record)}`, type, ({ change }) => change, { role: "y" }],
        ["95% range", type, ({ range }) => range, { role: "range" }],
        [
          "mark",
          "status",
          ({ isChosen }) => (isChosen ? { text: "the value to use", tone: "good" } : null),
          { role: "mark" },
        ],
      ],
      {
        title: `${parameter.name}${matters ? "" : ": no effect shown"}`,
        plot: {
          shape: "band",
          scales: { x: scale, y: "linear" },
          includes: matters ? [] : yardstick,
          file: "parameters.svg",
        },
      },
    );
  });
}

function trialsTable(run: SearchView): Table | undefined {
  const status = settingStatuses(run.tuning);
  return table(
    run.tuning.trials,
    [
      ["setting", "detail", ({ variant }) => settingText(run.record.variants[variant].params)],
      [
        "status",
        "text",
        ({ variant }) => (variant === START_VARIANT && variant === run.tuning.chosen ? "start, kept" : status(variant)),
      ],
      SOLVED,
      [`estimated ${measureName(run.record)}`, estimateType(run), ({ estimate }) => estimate],
    ],
    { source: "trials.csv", browse: {} },
  );
}

export function searchSections(run: SearchView, extent: Extent): Section[] {
  const { record, tuning } = run;
  const { unsolvedExample, effects } = tuning;
  const faults = unsolvedExample
    ? list([
        {
          title: "The first failure",
          text: describeFailure(record, unsolvedExample),
          command: replayCommand(record, unsolvedExample),
        },
      ])
    : rejectedList(run);
  const result = section("result", "The result", parameterTable(run), finalTestTable(run), faults);
  if (extent !== "page") return result;
  return [
    ...result,
    ...section("course", "The search", courseChart(run)),
    ...section(
      "parameters",
      "Parameters",
      effects.length > 0 &&
        `Each chart moves one parameter, and keeps the others as in the setting to use. ${whichIsBetter(run)} A failure counts as worse than any result. The band is the 95% range of the difference from the best value. A larger budget shows smaller effects.`,
      effects.length > PARAMETERS_CHARTED && `These are the ${PARAMETERS_CHARTED} parameters with the largest effects.`,
      parameterCharts(run),
    ),
    ...section("trials", "Settings tried", trialsTable(run)),
  ];
}
