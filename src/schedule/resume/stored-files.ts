// What an earlier result has left in the run folder.
import type { Stats } from "node:fs";
import { statOf } from "../../core/files.ts";
import type { Result, Task } from "../../core/result.ts";
import { isSuccess } from "../../core/verdict.ts";
import type { Earlier } from "../../engine/items.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
import type { TaskFiles, TaskName } from "../../engine/task-files.ts";
import type { Workload } from "../../plan/workload.ts";
import type { Origin } from "./history.ts";
import { gaveAnswer } from "./stored-output.ts";

export class StoredFiles {
  constructor(
    private readonly files: TaskFiles,
    private readonly workload: Workload,
    private readonly keepsAnswers: boolean,
  ) {}

  answerOf(result: Result): Stats | undefined {
    return result.answered ? statOf(this.files.located(this.files.answerPath(this.nameOf(result)))) : undefined;
  }

  pathsOf(result: Result): Earlier["files"] {
    const { files } = this;
    const task = this.nameOf(result);
    const logs = (result.notes?.logged ? LOG_STREAMS : []).map((stream) => [
      stream,
      files.located(files.logPath(task, stream)),
    ]);
    return {
      answer: result.answered ? files.located(files.answerPath(task)) : undefined,
      ...Object.fromEntries(logs.filter(([, path]) => statOf(path))),
    };
  }

  /** Why they are not what a fresh run would leave. A later invocation may have been stopped before it could journal its own. */
  whyLacking(result: Result, { start, answersUntil }: Origin): string | undefined {
    const keptNone = { ...start.request, ...start.settled }.answers === false;
    const isOwed = this.keepsAnswers && (isSuccess(result.verdict) || (keptNone && gaveAnswer(result)));
    const answer = this.answerOf(result);
    if (!answer && (result.answered || isOwed)) return "answer file missing";
    if (answer && answer.mtimeMs > answersUntil) return "answer file overwritten";
    if (!result.notes?.logged) return undefined;
    const { answer: _, ...paths } = this.pathsOf(result);
    const times = Object.values(paths).map((path) => statOf(path)?.mtimeMs ?? 0);
    return times.length === 0 ? "log missing" : Math.max(...times) > answersUntil ? "log overwritten" : undefined;
  }

  /** For a result that is reused: removes what such an invocation has added. */
  removeStrays(result: Result): void {
    const task = this.nameOf(result);
    if (!result.answered) this.files.remove(this.files.answerPath(task));
    for (const stream of result.notes?.logged ? [] : LOG_STREAMS) this.files.remove(this.files.logPath(task, stream));
  }

  private nameOf({ instance, variant, seed }: Task): TaskName {
    return { instance: this.workload.instances[instance], solver: this.workload.variants[variant].label, seed };
  }
}
