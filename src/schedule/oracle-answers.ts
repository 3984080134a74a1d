// The oracle is asked once for each instance. The first item of an instance asks it, and the others wait for that.
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import type { Result } from "../core/result.ts";
import type { Item } from "../engine/items.ts";
import type { Fingerprinted } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import type { Reply } from "./driver.ts";

/** Where the answers stay while a run that keeps none needs them. */
const SCRATCH = ".oracle";

export class OracleAnswers {
  /** Empty for an instance that needs no oracle. */
  private readonly known = new Map<number, Pick<Item, "reference" | "oracle">>();
  private readonly scratch: string;
  private readonly home: string;

  /** The run folder has the answers to the instances that are `kept`, and with `keepsMore` it gets the others. */
  constructor(
    private readonly record: RunRecord,
    private readonly oracle: Fingerprinted,
    folder: string,
    private readonly kept: Set<number>,
    keepsMore: boolean,
  ) {
    this.scratch = resolve(folder, SCRATCH);
    this.home = keepsMore ? resolve(folder) : this.scratch;
    const files = record.filesIn(resolve(folder));
    for (const instance of kept) {
      const reference = files.located(files.oraclePath(record.instances[instance], oracle));
      this.known.set(instance, { reference, oracle: "answered" });
    }
  }

  asks(item: Item): boolean {
    return this.wants(item) && !this.known.has(item.instance);
  }

  supply<Own extends Item>(item: Own): Own {
    return this.wants(item) ? { ...item, ...this.known.get(item.instance) } : item;
  }

  take({ oracleReplies, items, rest, clash }: Reply): void {
    const files = this.record.filesIn(this.home);
    for (const [instance, reply] of oracleReplies) {
      if (this.known.has(instance)) continue;
      const path = files.oraclePath(this.record.instances[instance], this.oracle);
      if ("answer" in reply) files.write(path, reply.answer);
      if ("answer" in reply && this.home !== this.scratch) this.kept.add(instance);
      this.known.set(
        instance,
        "answer" in reply ? { reference: files.located(path), oracle: "answered" } : { oracle: reply.fault },
      );
    }
    if (clash) return;
    const unfinished = new Set(rest.map(({ instance }) => instance));
    for (const item of items) if (this.asks(item) && !unfinished.has(item.instance)) this.known.set(item.instance, {});
  }

  /** Notes in a result what the oracle read for it, and that the answer which it was judged by is in the run folder. */
  mark({ instance, notes }: Result, read: string | undefined): void {
    if (notes?.oracleMs !== undefined && this.kept.has(instance)) notes.oracleKept = true;
    if (notes && read) notes.read = { ...notes.read, oracle: read };
  }

  close(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  private wants({ reference, earlier }: Item): boolean {
    return reference === undefined && earlier?.needsOracle !== false;
  }
}
