// What a breakdown by a feature says: where a change helped or hurt.

import type { Breakdown, PartRow } from "../../analysis/breakdown.ts";
import { contrastRise } from "../../analysis/contrast.ts";
import { NO_VALUE } from "../../analysis/types.ts";
import { groupBy } from "../../core/lists.ts";
import { compact, formatThousands, listedBriefly, shortened } from "../../core/words.ts";
import type { Sentence } from "../document/document.ts";
import type { BreakdownRow } from "../types.ts";
import { FLAWS } from "./contrast.ts";
import type { SolverNamer } from "./names.ts";

const SOLVERS_NAMED = 2;

/** "better where N is 10..19 and 20..29". `all` are the solver's rows that have a change. */
function conclusionClause(
  feature: string,
  all: PartRow[],
  conclusion: "better" | "worse",
  rival: string,
): string | false {
  const values = all.flatMap(({ value, change }) => (change?.conclusion === conclusion ? value : []));
  if (values.length > 1 && values.length === all.length) return `${conclusion}${rival} for every ${feature}`;
  const names = values.map((value) => (value === NO_VALUE ? "missing" : shortened(value, 30)));
  return values.length > 0 && `${conclusion}${rival} where ${feature} is ${listedBriefly(names)}`;
}

function sentencesFor({ feature, rows }: Breakdown, place: string, name: SolverNamer): Sentence[] {
  const bySolver = [
    ...groupBy(
      rows.filter(({ change }) => change),
      ({ solver }) => solver,
    ),
  ];
  const found = bySolver.flatMap(([solver, compared]): Sentence | [] => {
    const baseline = `${compared[0].change?.baseline}`;
    const rival = baseline === solver ? "" : ` than ${name(baseline)}`;
    const better = conclusionClause(feature, compared, "better", rival);
    const worse = conclusionClause(feature, compared, "worse", better ? "" : rival);
    if (!better && !worse) return [];
    return {
      text: `${place}${name(solver)} is ${compact(better, worse).join(", but ")}.`,
      tone: worse ? "bad" : "good",
    };
  });
  if (found.length > SOLVERS_NAMED) {
    const more = `${formatThousands(found.length - SOLVERS_NAMED)} more of the solvers differ by ${feature}.`;
    return [...found.slice(0, SOLVERS_NAMED), { text: more }];
  }
  if (found.length > 0 || bySolver.length === 0) return found;
  const flaw = rows.find(({ change }) => change?.contrast.flaw)?.change?.contrast.flaw;
  return [{ text: `${place}By ${feature}, no sure difference is shown${flaw ? `, since ${FLAWS[flaw][0]}` : ""}.` }];
}

export function breakdownSentences(breakdowns: Breakdown[], name: SolverNamer): Sentence[] {
  const hasProblems = breakdowns.some(({ problem }) => problem !== breakdowns[0].problem);
  return breakdowns
    .filter(({ kind }) => kind !== "detail")
    .flatMap((breakdown) => sentencesFor(breakdown, hasProblems ? `On ${breakdown.problem}: ` : "", name));
}

/** The rows that were asked for, which an overview is not. */
export function breakdownRows(breakdowns: Breakdown[]): BreakdownRow[] {
  return breakdowns.flatMap(({ feature, problem, kind, rows }) =>
    (kind === "overview" ? [] : rows).map(
      ({ value, solver, instances, tasks, solved, par2Ms, mean, relative, change }) => {
        const { value: rise = null, ciLow = null, ciHigh = null } = change ? contrastRise(change.contrast) : {};
        return {
          feature,
          value,
          solver,
          instances,
          problem,
          tasks,
          solved,
          par2Ms,
          mean,
          relative,
          baseline: change?.baseline ?? null,
          measure: change?.contrast.measure.name ?? null,
          change: rise,
          isShare: change ? change.contrast.sign !== 0 : null,
          ciLow,
          ciHigh,
          conclusion: change?.conclusion ?? null,
        };
      },
    ),
  );
}
