// How the run was made, for whoever wants to make it again.
import type { Machine } from "../../../core/machine.ts";
import { formatDuration, formatSize } from "../../../core/units.ts";
import { counted, grouped, said, shortened } from "../../../core/words.ts";
import { oracleOf, solverOf } from "../../../engine/protocol.ts";
import type { RunRecord } from "../../../record/record.ts";
import { provenanceOf, sourcesOf } from "../../provenance.ts";
import type { Report } from "../../types.ts";
import type { PageData } from "../page/data.ts";

const MOST_FILES = 40;

function describeMachine({ host, cpu, cores, memoryBytes, os, node }: Machine): string {
  return `${host}: ${cores} × ${cpu}, ${formatSize(memoryBytes)}, ${os}, Node ${node}`;
}

function programsOf({ plan, variants }: RunRecord): string[] {
  const oracle = oracleOf(plan);
  const parts = [
    ...variants.map((spec) => [solverOf(spec), spec] as const),
    ...(plan.checker ? [["the checker", plan.checker] as const] : []),
    ...(oracle ? [["the oracle", oracle] as const] : []),
  ];
  const texts = parts.map(([name, part]) => {
    const { path, sha256, compiler, toolVersion } = provenanceOf(part);
    const commit = "revision" in part && part.revision?.commit;
    const facts = [
      sha256 && `SHA-256 ${sha256}`,
      compiler && `built by ${compiler}`,
      toolVersion,
      commit && `commit ${commit}`,
    ];
    return path && said(`${name}: ${path}`, ...facts).join("\n");
  });
  return said(...new Set(texts));
}

function someOfAll(texts: string[], between: string): string {
  const more = texts.length > MOST_FILES && `… and ${grouped(texts.length - MOST_FILES)} more in run.json`;
  return said(...texts.slice(0, MOST_FILES).map((text) => shortened(text, 2000)), more).join(between);
}

export function settingsOf(record: RunRecord, { repeats, epochs = 0 }: Report): PageData["settings"] {
  const { start, end } = record;
  const sources = sourcesOf(record).flatMap(({ path, sha256 }) => (sha256 ? `${sha256}  ${path}` : []));
  const { timeoutMs, cpuLimitMs, memoryBytes, outputBytes } = start.plan.limits;
  const cpu = cpuLimitMs === undefined ? "" : `${formatDuration(cpuLimitMs)} of processor time, `;
  const lineOf = (words: string[]): string => shortened(words.join(" "), 1000);
  const settings = {
    command: lineOf(start.commandLine),
    "earlier commands": shortened(start.earlierCommandLines?.map(lineOf).join("\n") ?? "", 10_000),
    started: start.startedAt,
    commit: start.git ? `${start.git.commit}${start.git.dirty ? ", with changes" : ""}` : "",
    programs: someOfAll(programsOf(record), "\n\n"),
    sources: someOfAll([...new Set(sources)], "\n"),
    machine: describeMachine(start.machine),
    workers: shortened(end?.workers.map(describeMachine).join("\n") ?? "", 10_000),
    jobs: String(start.jobs ?? ""),
    limits: `${cpu}${formatDuration(timeoutMs)}, ${formatSize(memoryBytes)} of memory, ${formatSize(outputBytes)} of output`,
    timing: repeats === undefined ? "no repeats" : `${counted(repeats, "repeat")} in ${counted(epochs, "epoch")}`,
    solvepool: start.version,
  };
  return Object.entries(settings).filter(([, value]) => value !== "");
}
