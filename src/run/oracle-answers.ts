// The oracle's answers in the run folder. An instance's later tasks use them, so that a slow oracle is asked once.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type AnswerFolder, type Fingerprinted, type Item, oracleOf } from "../engine/protocol.ts";
import { TaskFiles } from "../engine/task-files.ts";
import type { Workload } from "./prepare.ts";

export class OracleAnswers {
  private readonly paths = new Map<number, string>();
  private readonly pathOf: (instance: number) => string;

  constructor({ plan, instances }: Workload, folder: AnswerFolder) {
    const files = new TaskFiles(plan.cwd, folder);
    this.pathOf = (instance) =>
      resolve(folder.runFolder, files.oraclePath(instances[instance], oracleOf(plan) as Fingerprinted));
  }

  note(instance: number): void {
    if (!this.paths.has(instance) && existsSync(this.pathOf(instance))) this.paths.set(instance, this.pathOf(instance));
  }

  supply(item: Item): Item {
    const reference = item.reference === undefined ? this.paths.get(item.instance) : undefined;
    return reference === undefined ? item : { ...item, reference, fromOracle: true };
  }
}
