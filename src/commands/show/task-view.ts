// Excerpts of one task's instance, answer, reference answer and logs. The files are read as they are today, so a remark
// says when one is missing or has changed since the run.

import { dirname, join, resolve } from "node:path";
import { archiveSuffix } from "../../core/archives.ts";
import { tryStat } from "../../core/files.ts";
import { NO_VARIANT, type Result } from "../../core/result.ts";
import { formatSize } from "../../core/units.ts";
import { resolveTokenRules, type TokenRules } from "../../engine/checkers/token-rules.ts";
import { decodeIfMarked, firstDifference } from "../../engine/checkers/tokens.ts";
import { contentStamp } from "../../engine/items.ts";
import type { LogStream } from "../../engine/logs.ts";
import { comparesTokens, kattisValidatorFlags, oracleSpec, patternsFor } from "../../engine/protocol.ts";
import { readContent, readHead } from "../../engine/sources/file.ts";
import { isUnchanged, readSource, withDecompression } from "../../engine/sources/read.ts";
import type { TaskFiles } from "../../engine/task-files.ts";
import { References } from "../../plan/discover/references.ts";
import type { RunRecord } from "../../record/record.ts";
import { gaveAnswer } from "../../schedule/resume/stored-output.ts";
import { firstLines, lastLines, sideBySide } from "./excerpts.ts";

/** A heading, which may be a whole sentence, and the lines under it. */
export interface Section {
  heading: string;
  lines: string[];
}

const EXCERPT_LINES = 15;
const HEAD_BYTES = 1 << 20;
/** A file server's clock may be this far ahead. */
const CLOCK_SKEW_MS = 2000;

const sentence = (heading: string): Section => ({ heading, lines: [] });

interface StoredFile {
  path: string;
  bytes: Uint8Array;
}

export class TaskView {
  private readonly instance: string;
  private readonly files: TaskFiles;

  constructor(
    private readonly folder: string,
    private readonly record: RunRecord,
    private readonly result: Result,
    private readonly width: number,
  ) {
    this.instance = record.instances[result.instance];
    this.files = record.taskFiles(folder);
  }

  sections(): Section[] {
    if (this.result.variant === NO_VARIANT) return this.instanceSections();
    if (this.record.plan.interactor) return [...this.instanceSections(), ...this.dialogueSections()];
    const remarks: string[] = [];
    const [answer, reference] = [this.readAnswer(remarks), this.readReference(remarks)];
    return [
      ...this.instanceSections(),
      ...remarks.map(sentence),
      ...this.answerSections(answer, reference),
      ...this.logSections(),
    ];
  }

  private instanceSections(): Section[] {
    const { plan } = this.record;
    const { bytes: size, modified, notes } = this.result;
    const path = resolve(plan.cwd, this.instance);
    const stats = tryStat(path);
    if (!stats) return [sentence(`The instance is no longer at ${path}.`)];
    const unpacked = plan.decompress && archiveSuffix(path) ? readSource(path, undefined, plan).bytes : undefined;
    const head = unpacked ?? readHead(path, HEAD_BYTES);
    const lines = firstLines(
      decodeIfMarked(head),
      EXCERPT_LINES,
      this.width,
      unpacked !== undefined || stats.size <= head.length,
    );
    const section = { heading: `Instance (${formatSize(unpacked?.length ?? stats.size)}):`, lines };
    const isAsInRun =
      modified === undefined ||
      isUnchanged(path, plan, {
        stamp: contentStamp({ size, modified, packedBytes: notes?.packedBytes }),
        digest: notes?.digest,
      });
    return isAsInRun
      ? [section]
      : [sentence("The instance has changed since the run, and is shown as it is now."), section];
  }

  private readFromRunFolder(relativePath: string): StoredFile | undefined {
    const path = join(this.folder, relativePath);
    const { bytes } = readContent(path, Number.POSITIVE_INFINITY);
    return bytes && { path, bytes };
  }

  /** Adds to `remarks` if the answer is missing or has changed. */
  private readAnswer(remarks: string[]): StoredFile | undefined {
    const { start, end } = this.record;
    const { answered } = this.result;
    const answerPath = this.files.answerPath(this.record.taskName(this.result));
    const answer = answered ? this.readFromRunFolder(answerPath) : undefined;
    const endedAt = Date.parse(start.startedAt) + (end?.wallMs ?? Number.POSITIVE_INFINITY);
    if (answer && (tryStat(answer.path)?.mtimeMs ?? 0) > endedAt + CLOCK_SKEW_MS)
      remarks.push("The answer file has changed since the run.");
    if (answer) return answer;
    const keepsNone = start.command === "bench" || { ...start.request, ...start.settled }.answers === false;
    let note = "The solver gave no answer.";
    if (keepsNone && gaveAnswer(this.result))
      note = `The run kept no answer (${start.command === "bench" ? "a benchmark keeps none" : "--no-answers"}); the replay keeps one.`;
    remarks.push(answered ? `The answer is no longer at ${join(this.folder, answerPath)}.` : note);
    return undefined;
  }

  /** Reads the oracle's answer or the reference answer. Adds to `remarks` if that is missing or has changed. */
  private readReference(remarks: string[]): StoredFile | undefined {
    const { plan } = this.record;
    const { referenceStamp, referenceDigest, oracleMs, oracleKept } = this.result.notes ?? {};
    const oracle = oracleSpec(plan);
    if (oracleMs !== undefined) {
      const kept =
        oracle && oracleKept ? this.readFromRunFolder(this.files.oraclePath(this.instance, oracle)) : undefined;
      if (!kept) remarks.push("The run did not keep the oracle's answer.");
      return kept;
    }
    if (referenceStamp === undefined) return undefined;
    const [path] = new References({ ...this.record.request, cwd: plan.cwd }).answersTo(this.instance);
    const content = path === undefined ? undefined : readSource(path, undefined, withDecompression(plan));
    if (!content) return void remarks.push("The reference answer is no longer there.");
    if (!content.bytes) return void remarks.push(`The reference answer ${path} is unusable: ${content.refusal}.`);
    if (!isUnchanged(`${path}`, withDecompression(plan), { stamp: referenceStamp, digest: referenceDigest }))
      remarks.push("The reference answer has changed since the run, and is shown as it is now.");
    return { path: `${path}`, bytes: content.bytes };
  }

  /** A Kattis package has flags for tests and for groups. The longest name that fits the instance's path counts. */
  private tokenRules(): TokenRules {
    const { plan } = this.record;
    if (!comparesTokens(plan)) return {};
    const flags = kattisValidatorFlags(plan);
    const path = resolve(plan.cwd, this.instance);
    const places = Object.keys(flags ?? {}).filter(
      (place) => place !== "" && [path, dirname(path)].some((candidate) => candidate.endsWith(`/${place}`)),
    );
    return resolveTokenRules(flags, places.sort((a, b) => b.length - a.length)[0], plan.tokens);
  }

  private answerSections(answer: StoredFile | undefined, reference?: StoredFile): Section[] {
    const { plan, variants } = this.record;
    const kind = this.result.notes?.oracleMs === undefined ? "Reference answer" : "The oracle's answer";
    const title = (name: string, { path, bytes }: StoredFile): string =>
      `${name} (${formatSize(bytes.length)}): ${path}`;
    const excerpt = (
      name: string,
      text: StoredFile | undefined,
      cut: (text: Uint8Array, count: number, width: number) => string[] = firstLines,
    ): Section[] =>
      text ? [{ heading: title(name, text), lines: cut(decodeIfMarked(text.bytes), EXCERPT_LINES, this.width) }] : [];
    // With `--result`, only the captured result is compared, and a solver usually prints that last.
    if (patternsFor(plan, variants[this.result.variant])?.result !== undefined)
      return [...excerpt("Answer", answer, lastLines), ...excerpt(kind, reference, lastLines)];
    const difference = answer && reference && firstDifference(answer.bytes, reference.bytes, this.tokenRules());
    if (!difference) return [...excerpt("Answer", answer), ...excerpt(kind, reference)];
    const { given, wanted } = difference;
    // A token may be long, such as a row of a grid, so the caret goes under its first byte that differs.
    const shared = difference.in === "token" ? given.commonPrefixLength(wanted) : 0;
    const [inAnswer, inReference] = [given, wanted].map(({ bytes, start, blanksStart }) => ({
      bytes,
      offset: difference.in === "blanks" ? blanksStart : start + shared,
    }));
    const remark = comparesTokens(plan) ? "" : " (a checker decides here, so another answer may be right too)";
    return [
      sentence(`${title("Answer", answer)}\n${title(kind, reference)}`),
      {
        heading: `Their first difference${remark}:`,
        lines: sideBySide([inAnswer, inReference], ["answer", kind.toLowerCase()], this.width),
      },
    ];
  }

  private readLog(stream: LogStream): StoredFile | undefined {
    const path = this.files.logPath(this.record.taskName(this.result), stream);
    return this.result.notes?.logged ? this.readFromRunFolder(path) : undefined;
  }

  /** A dialogue's start has the problem's rules, and its end has the last move. */
  private dialogueSections(): Section[] {
    const dialogue = this.readLog("dialogue");
    const answerPath = this.files.answerPath(this.record.taskName(this.result));
    const answer = this.result.answered ? this.readFromRunFolder(answerPath) : undefined;
    return [
      dialogue
        ? {
            heading: `Dialogue: ${dialogue.path}`,
            lines: lastLines(dialogue.bytes, 2 * EXCERPT_LINES, 2 * this.width, EXCERPT_LINES),
          }
        : sentence(
            "The run has no dialogue of this task. One that is long and quick is recorded only if the task fails.",
          ),
      ...(answer?.bytes.length ? this.answerSections(answer) : []),
      ...this.logSections({ stdout: "Said after the interactor had ended" }),
    ];
  }

  private logSections(titles: Partial<Record<LogStream, string>> = {}): Section[] {
    return (["stderr", "stdout"] as const).flatMap((stream) => {
      const log = this.readLog(stream);
      return log
        ? {
            heading: `${titles[stream] ?? stream}: ${log.path}`,
            lines: lastLines(log.bytes, EXCERPT_LINES, 2 * this.width),
          }
        : [];
    });
  }
}
