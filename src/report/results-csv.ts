import { join } from "node:path";
import type { Result } from "../core/result.ts";
import { AnswerFiles } from "../engine/answer-files.ts";
import type { RunRecord } from "../journal/record.ts";
import { writeWhole } from "../journal/whole-file.ts";
import { csvNumber, csvText } from "./csv.ts";
import type { TaskResult } from "./types.ts";

const HEADER =
  "instance,group,problem,n,bytes,in_bounds,solver,verdict,solve_ms,check_ms,cpu_ms,peak_kb,host,answer,reference,detail";

const FLUSH_CHARACTERS = 1 << 16;

export function taskDescriber(record: RunRecord): (result: Result) => TaskResult {
  const answers = new AnswerFiles(record.start.plan.cwd, { runFolder: "", root: record.start.answersRoot });
  return (result) => {
    const { extras } = result;
    const instance = record.instances[result.instance];
    const solver = record.labelOf(result.solver);
    return {
      instance,
      group: record.groupOf(result.instance),
      problem: result.problem,
      n: result.n ?? null,
      bytes: result.bytes ?? null,
      inBounds: result.inBounds ?? null,
      solver,
      verdict: result.verdict,
      solveMs: result.solveMs ?? null,
      checkMs: result.checkMs ?? null,
      cpuMs: extras?.cpuMs ?? null,
      peakKb: extras?.peakKb ?? null,
      host: extras?.host ?? "",
      answer: result.answered ? answers.pathOf(instance, solver) : "",
      reference: extras?.reference ?? "",
      detail: extras?.detail ?? "",
    };
  };
}

/** For a column whose text mostly repeats the row above. */
function repeatingText(): (text: string) => string {
  let last = "";
  let cell = "";
  return (text) => {
    if (text !== last) [last, cell] = [text, csvText(text)];
    return cell;
  };
}

export function writeResultsCsv(folder: string, record: RunRecord): void {
  const describe = taskDescriber(record);
  const [group, problem, solver] = [repeatingText(), repeatingText(), repeatingText()];
  writeWhole(join(folder, "results.csv"), (append) => {
    let text = `${HEADER}\n`;
    record.forEachReported((result) => {
      const row = describe(result);
      text +=
        `${csvText(row.instance)},${group(row.group)},${problem(row.problem)},${csvNumber(row.n)},` +
        `${csvNumber(row.bytes)},${row.inBounds ?? ""},${solver(row.solver)},${row.verdict},` +
        `${csvNumber(row.solveMs)},${csvNumber(row.checkMs)},${csvNumber(row.cpuMs)},${csvNumber(row.peakKb)},` +
        `${csvText(row.host)},${csvText(row.answer)},${row.reference},${csvText(row.detail)}\n`;
      if (text.length < FLUSH_CHARACTERS) return;
      append(text);
      text = "";
    });
    append(text);
  });
}
