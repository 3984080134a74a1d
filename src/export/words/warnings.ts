// The warnings of a run's report.

import type { Analysis } from "../../analysis/analyse.ts";
import type { Race } from "../../analysis/benchmark.ts";
import { modulesWithState } from "../../analysis/observations.ts";
import { starvedTasksIn, waitedShare } from "../../analysis/waits.ts";
import type { Result } from "../../core/result.ts";
import { counted, listed, said, someOf } from "../../core/words.ts";
import type { RunRecord } from "../../record/record.ts";
import type { Disagreement } from "../types.ts";
import { FLAWS } from "./contrast.ts";
import { valueWarnings } from "./value-warnings.ts";

const EXAMPLES = 3;

export function damageWarnings({ damage }: RunRecord, whose = "the"): string[] {
  return said(damage && `${whose} journal is damaged: ${damage}, so results may be missing; --resume mends that`);
}

export function stateWarning(
  solver: string,
  { verdict, notes: { keepsState = verdict } = {} }: Result,
  instance: string,
): string {
  const sign =
    keepsState === verdict
      ? "gives other results in a process that it has used before"
      : `got ${keepsState} on ${instance} in a process that it had used before, and ${verdict} in a fresh one`;
  return `${solver} ${sign}, so it keeps state or is random, and each task got a fresh process; it stays warm if it keeps nothing between tasks, reports no clock reading, and takes its random numbers from --seeds`;
}

function ofResults({ record, observations }: Analysis): string[] {
  const { badReferences, starved, objections, cores } = observations;
  const starvedTasks = starvedTasksIn(record);
  const some = (instances: Iterable<number>, count = 1): string =>
    listed([...instances].slice(0, count).map((instance) => record.instances[instance]));
  return said(
    badReferences.size > 0 &&
      `the checker rejects ${counted(badReferences.size, "reference answer")}, such as that of ${some(badReferences, EXAMPLES)}`,
    starvedTasks.length > 0 &&
      `the run was starved: ${someOf([...new Set(starvedTasks.map(({ variant }) => record.labelOf(variant)))])} waited for a core for ${Math.round(100 * waitedShare(starvedTasks))}% of the time, so no conclusion rests on those tasks; ${FLAWS.starved[1]}`,
    ...[...modulesWithState(record)].map(([solver, task]) =>
      stateWarning(solver, task, record.instances[task.instance]),
    ),
    ...[...cores]
      .slice(0, EXAMPLES)
      .map(
        ([variant, count]) =>
          `${record.labelOf(variant)} would keep about ${count} cores busy, and met the time limit; --cores ${count} leaves each task that many, if the machine has them`,
      ),
    starved > 0 && `the machine was too busy to judge ${counted(starved, "task")} that got TLE; --resume redoes them`,
    // A search has a variant for nearly every task.
    ...[...objections]
      .slice(0, record.start.tuning ? 1 : undefined)
      .map(
        ([variant, { objection, instances }]) =>
          `${record.labelOf(variant)} has ${objection} in ${counted(instances.length, "accepted answer")}, such as that to ${some(instances)}; the contest's judge rejects those`,
      ),
  );
}

function ofStops({ record, standings, observations: { stopped } }: Analysis): string[] {
  const parts = [...stopped].map(
    ([variant, { count, after }]) =>
      `${counted(count, "task")} of ${record.labelOf(variant)} after ${record.instances[after]}`,
  );
  const inRanking = standings ? "; in the ranking they count as unsolved" : "";
  return said(parts.length > 0 && `--fail-fast left out ${someOf(parts, EXAMPLES + 1)}${inRanking}`);
}

function ofUnchecked({ record, verdicts, disagreements: { count, compared, answers } }: Analysis): string[] {
  const { plan, instances } = record;
  const [one, other] = answers.example ?? [];
  const exactly = plan.tokens?.tolerance === undefined ? "" : " (without the tolerance)";
  const comfort =
    compared > 0 && count === 0
      ? `, but the results agree on the ${counted(compared, "instance")} that several solvers solved`
      : "";
  return said(
    one &&
      other &&
      `the solvers' answers differ${exactly} on ${counted(answers.count, "instance")} where nothing checks them, such as those of ` +
        `${record.labelOf(one.variant)} and ${record.labelOf(other.variant)} on ${instances[one.instance]}; if only one answer is right, a solver is wrong. If they differ in quality, rank them by what they print, as with --metric cost --minimize cost`,
    verdicts.UNCHECKED > 0 &&
      `${counted(verdicts.UNCHECKED, "answer")} had neither a checker nor a reference answer${comfort}; ` +
        "put reference answers such as 1.ans beside 1.in, or give --oracle or --checker",
  );
}

const ofRace = ({ programsAmongCalls }: Race): string[] =>
  said(
    programsAmongCalls.length > 0 &&
      `a whole process is compared with an in-process call: the time of ${listed(programsAmongCalls)} includes starting up, reading and writing`,
  );

function ofProfiles({ record: { end }, solvers }: Analysis): string[] {
  return said(
    end?.profiles &&
      solvers.some(({ verdicts: { TLE, MLE, RTE } }) => TLE + MLE + RTE > 0) &&
      "a task whose process was stopped or died is missing from its profile; a higher --timeout lets a slow one end",
  );
}

/** `disagreement` is the first. */
export function warningsOf(analysis: Analysis, disagreement: Disagreement | undefined): string[] {
  const { record, benchmark } = analysis;
  return [
    damageWarnings(record),
    record.start.warnings,
    ofResults(analysis),
    record.end?.warnings ?? [],
    valueWarnings(analysis, disagreement),
    ofStops(analysis),
    ofProfiles(analysis),
    ofUnchecked(analysis),
    ...(benchmark?.races.map(ofRace) ?? []),
  ].flat();
}
