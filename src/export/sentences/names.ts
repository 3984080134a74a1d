// How sentences and tables name solvers, tasks and counts of verdicts.

import { parse, relative, resolve } from "node:path";
import { groupBy } from "../../core/lists.ts";
import { isSuccess, VERDICTS, type Verdict } from "../../core/verdict.ts";
import { formatThousands, quotedLine } from "../../core/words.ts";
import { baseSolverLabel, type SolverSpec } from "../../engine/protocol.ts";
import type { TaskName } from "../../engine/task-files.ts";
import type { RunRecord } from "../../record/record.ts";
import { shortLabels } from "../document/labels.ts";

const LONGEST_NAME = 60;

function solverFile(spec: SolverSpec): string | undefined {
  if (spec.kind === "module") return spec.member === undefined ? spec.path : undefined;
  return spec.kind === "program" && spec.choice && "solver" in spec.choice ? spec.choice.solver : undefined;
}

/** By label, the files of solvers that are told apart only by a number, as `index` and `index-2` are. */
export function namesakeFiles({ variants, plan: { cwd } }: RunRecord): Record<string, string> {
  const named = variants.flatMap((spec) => {
    const file = solverFile(spec);
    const stem = parse(file ?? "").name;
    const isNamedAfterFile = file && [baseSolverLabel(spec), baseSolverLabel(spec).replace(/-\d+$/, "")].includes(stem);
    return isNamedAfterFile ? { label: spec.label, stem, file: relative(cwd, resolve(cwd, file)) } : [];
  });
  const namesakes = [...groupBy(named, ({ stem }) => stem.toLowerCase()).values()];
  return Object.fromEntries(
    namesakes
      .filter((alike) => alike.some(({ file }) => file !== alike[0].file))
      .flatMap((alike) => alike.map(({ label, file }) => [label, file])),
  );
}

export type SolverNamer = (label: string) => string;

/** In a sentence, a wide label is shortened to what tells it from the others, and a namesake's has its file. */
export function solverNamer(record: RunRecord): SolverNamer {
  const files = namesakeFiles(record);
  const labels = record.variants.map(({ label }) => label);
  const short = new Map(shortLabels(labels, LONGEST_NAME).map((name, variant) => [labels[variant], name]));
  return (label) => `${short.get(label) ?? label}${Object.hasOwn(files, label) ? ` (${files[label]})` : ""}`;
}

/** "1.in (mine, seed 2)". */
export function taskLabel({ instance, solver, seed }: TaskName): string {
  return solver ? `${instance} (${solver}${seed === undefined ? "" : `, seed ${seed}`})` : instance;
}

/** A run's folder, with its note if it has one. */
export const runName = (folder: string, note?: string | null): string =>
  note ? `${folder} (${quotedLine(note)})` : folder;

/** The word for a run that is not finished. */
export const unfinishedState = ({ isUnderWay }: RunRecord): string => (isUnderWay ? "under way" : "unfinished");

export const solvedCount = ({ AC, UNCHECKED }: Record<Verdict, number>): number => AC + UNCHECKED;

/** The verdicts other than AC and UNCHECKED that occur, each with its count: "2 WA". */
export const failureCounts = (verdicts: Record<Verdict, number>): { verdict: Verdict; text: string }[] =>
  VERDICTS.filter((verdict) => !isSuccess(verdict) && verdicts[verdict] > 0).map((verdict) => ({
    verdict,
    text: `${formatThousands(verdicts[verdict])} ${verdict}`,
  }));
