// Makes sure that the oracle runs once for each instance. An instance's first item asks the oracle while its other
// items wait, and they are then given the stored answer as their reference answer.

import { rmSync } from "node:fs";
import { resolve } from "node:path";
import type { Result } from "../core/result.ts";
import type { Item } from "../engine/items.ts";
import type { Fingerprinted } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import type { Reply } from "./driver.ts";

/** The temporary folder for the oracle's answers, in a run that keeps no answers. */
const SCRATCH = ".oracle";

export class OracleAnswers {
  /** By instance, the fields to add to its items. They are empty if the instance turned out to need no oracle. */
  private readonly known = new Map<number, Pick<Item, "reference" | "oracle">>();
  private readonly scratch: string;
  private readonly answerFolder: string;

  /** `kept` are the instances whose answers are in the run folder. With `keepsAnswers`, new answers go there too. */
  constructor(
    private readonly record: RunRecord,
    private readonly oracle: Fingerprinted,
    { folder, journalFolder }: { folder: string; journalFolder: string },
    private readonly kept: Set<number>,
    keepsAnswers: boolean,
  ) {
    this.scratch = resolve(journalFolder, SCRATCH);
    this.answerFolder = keepsAnswers ? resolve(folder) : this.scratch;
    const files = record.taskFiles(resolve(folder));
    for (const instance of kept) {
      const reference = files.fullPath(files.oraclePath(record.instances[instance], oracle));
      this.known.set(instance, { reference, oracle: "answered" });
    }
  }

  /** Whether running the item would ask the oracle. */
  needsAnswer(item: Item): boolean {
    return this.lacksReference(item) && !this.known.has(item.instance);
  }

  /** Adds to an item the oracle's answer or its failure, if that is known. */
  withAnswer<ItemType extends Item>(item: ItemType): ItemType {
    return this.lacksReference(item) ? { ...item, ...this.known.get(item.instance) } : item;
  }

  /** Stores the oracle's answers from a reply. */
  take({ oracleReplies, items, rest, clash }: Reply): void {
    const files = this.record.taskFiles(this.answerFolder);
    for (const [instance, reply] of oracleReplies) {
      if (this.known.has(instance)) continue;
      const path = files.oraclePath(this.record.instances[instance], this.oracle);
      files.unshare(path);
      if ("answer" in reply) files.write(path, reply.answer);
      if ("answer" in reply && this.answerFolder !== this.scratch) this.kept.add(instance);
      this.known.set(
        instance,
        "answer" in reply ? { reference: files.fullPath(path), oracle: "answered" } : { oracle: reply.fault },
      );
    }
    // An item that finished without asking the oracle needs none, unless a clash interrupted it.
    if (clash) return;
    const unfinished = new Set(rest.map(({ instance }) => instance));
    for (const item of items)
      if (this.needsAnswer(item) && !unfinished.has(item.instance)) this.known.set(item.instance, {});
  }

  /** Notes in a result what the oracle read for it, and whether the oracle's answer is kept in the run folder. */
  annotate({ instance, notes }: Result, read: string | undefined): void {
    if (notes?.oracleMs !== undefined && this.kept.has(instance)) notes.oracleKept = true;
    if (notes && read) notes.read = { ...notes.read, oracle: read };
  }

  close(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  private lacksReference({ reference, earlier }: Item): boolean {
    return reference === undefined && earlier?.needsOracle !== false;
  }
}
