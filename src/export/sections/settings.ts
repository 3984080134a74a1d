// How a run was made, for whoever wants to make it again.

import type { Machine } from "../../core/machine.ts";
import { formatDuration, formatSize } from "../../core/units.ts";
import { compact, counted, formatThousands, shortened, solvepoolCommand } from "../../core/words.ts";
import { baseSolverLabel, oracleSpec } from "../../engine/protocol.ts";
import type { RunRecord } from "../../record/record.ts";
import { type Item, type List, list, type Table, table } from "../document/document.ts";
import type { RunView } from "../report.ts";
import { partProvenance, sourceFiles } from "../run-file.ts";

const MOST_ENTRIES = 40;
const MOST_COMMANDS = 6;
const LONGEST_COMMAND = 50_000;

/** A run's folder takes no second run, so the command is given without its `--out`, unless it resumes that folder. */
function commandItem(words: string[], title: string): Item {
  const isOut = (word: string, index: number): boolean => /^--out(=|$)/.test(word) || words[index - 1] === "--out";
  const resumes = words.includes("--resume");
  const command = solvepoolCommand(words.filter((word, index) => index > 0 && (resumes || !isOut(word, index))));
  if (command.length > LONGEST_COMMAND) return { title, note: "It is too long for this page; run.json has it." };
  return {
    title,
    command,
    note: resumes || !words.some(isOut) ? undefined : "Its --out is left out, so it makes a new run.",
  };
}

export function commandList({ record: { start } }: RunView): List | undefined {
  const earlier = (start.earlierCommandLines ?? []).filter(({ length }) => length > 0);
  const items = [
    ...(start.commandLine.length > 0 ? [commandItem(start.commandLine, "The command")] : []),
    ...earlier.map((words) => commandItem(words, "An earlier command")),
  ];
  return list(items.slice(0, MOST_COMMANDS), { total: items.length, source: "run.json" });
}

const describeMachine = ({ host, cpu, cores, memoryBytes, os, node }: Machine): string =>
  `${host}: ${cores} × ${cpu}, ${formatSize(memoryBytes)}, ${os}, Node ${node}`;

function describePrograms({ plan, variants }: RunRecord): string[] {
  const oracle = oracleSpec(plan);
  const parts = [
    ...variants.map((spec) => [baseSolverLabel(spec), spec] as const),
    ...(plan.checker ? [["the checker", plan.checker] as const] : []),
    ...(plan.interactor ? [["the interactor", plan.interactor] as const] : []),
    ...(oracle ? [["the oracle", oracle] as const] : []),
  ];
  return compact(
    ...parts.map(([name, part]) => {
      const { path, sha256, compiler, toolVersion } = partProvenance(part);
      const commit = "revision" in part && part.revision?.commit;
      const facts = compact(
        sha256 && `SHA-256 ${sha256}`,
        compiler && `built by ${compiler}`,
        toolVersion,
        commit && `commit ${commit}`,
      );
      return path && [`${name}: ${path}`, ...facts].join("\n");
    }),
  );
}

function firstEntries(all: string[], between = "\n"): string {
  const texts = [...new Set(all)];
  const more = texts.length > MOST_ENTRIES && `… and ${formatThousands(texts.length - MOST_ENTRIES)} more in run.json`;
  return compact(...texts.slice(0, MOST_ENTRIES).map((text) => shortened(text, 2000)), more).join(between);
}

export function settingsTable({ record, benchmark }: RunView): Table | undefined {
  const { start, end, plan } = record;
  const { timeoutMs, cpuLimitMs, memoryBytes, outputBytes } = plan.limits;
  const cpu = cpuLimitMs === undefined ? "" : `${formatDuration(cpuLimitMs)} of processor time, `;
  const settings = {
    note: record.request.note ?? "",
    folder: plan.cwd,
    started: start.startedAt,
    commit: start.git ? `${start.git.commit}${start.git.dirty ? ", with changes" : ""}` : "",
    programs: firstEntries(describePrograms(record), "\n\n"),
    sources: firstEntries(sourceFiles(record).flatMap(({ path, sha256 }) => (sha256 ? `${sha256}  ${path}` : []))),
    machine: describeMachine(start.machine),
    workers: firstEntries(end?.workers.map(describeMachine) ?? []),
    jobs: String(start.jobs ?? ""),
    limits: `${cpu}${formatDuration(timeoutMs)}, ${formatSize(memoryBytes)} of memory, ${formatSize(outputBytes)} of output`,
    timing: benchmark
      ? `${counted(benchmark.repeats, "repeat")} in ${counted(benchmark.epochs, "epoch")}`
      : "no repeats",
    counting: plan.counter ? `by ${plan.counter.valgrind}, on ${plan.counter.processor}` : "",
    solvepool: start.version,
  };
  return table(
    Object.entries(settings).filter(([, value]) => value !== ""),
    [
      ["setting", "text", ([name]) => name],
      ["value", "detail", ([, value]) => value],
    ],
  );
}
