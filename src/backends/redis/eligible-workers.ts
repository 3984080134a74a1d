import { SolvepoolError } from "../../core/errors.ts";
import { sum } from "../../core/lists.ts";
import { mismatchOf } from "./matching.ts";
import type { Announcement, Needs } from "./messages.ts";

/**
 * The workers as one run sees them. One that does not match, or that has failed, is excluded. When all that there
 * ever were are such, the run ends; once a fitting one has been seen, it waits for that one to come back.
 */
export class EligibleWorkers {
  private readonly waitingNotice: string;
  private live = new Map<string, Announcement>();
  private readonly objections = new Map<string, string>();
  /** Every worker that has been fit, alive or not, less those that then objected. */
  private readonly trusted = new Set<string>();
  private readonly noticed = new Set<string>();

  constructor(
    shownUrl: string,
    private readonly onNotice: (message: string) => void,
  ) {
    this.waitingNotice = `waiting for a worker; start one with: solvepool worker --redis ${shownUrl}`;
  }

  get fit(): string[] {
    return [...this.live.keys()].filter((worker) => !this.objections.has(worker));
  }

  get jobs(): number {
    return sum(this.fit.map((worker) => this.live.get(worker)?.jobs ?? 0));
  }

  isAlive(worker: string): boolean {
    return this.live.has(worker);
  }

  update(live: Map<string, Announcement>): void {
    this.live = live;
  }

  /** `reason` follows the worker's name. */
  exclude(worker: string, host: string, reason: string): void {
    this.objections.set(worker, `the worker on ${host} ${reason}`);
    this.trusted.delete(worker);
  }

  /** Throws when waiting would be in vain. */
  review(needs: Needs): void {
    for (const [worker, { machine, offers, fault }] of this.live) {
      if (fault) this.exclude(worker, machine.host, `failed: ${fault}`);
      if (this.objections.has(worker) || this.trusted.has(worker)) continue;
      const mismatch = mismatchOf(offers, needs);
      if (mismatch) this.exclude(worker, machine.host, mismatch);
      else this.trusted.add(worker);
    }
    const objections = [...this.objections.values()];
    if (objections.length > 0 && this.trusted.size === 0) throw new SolvepoolError(objections[objections.length - 1]);
    for (const objection of objections) this.noticeOnce(`${objection}; going on without it`);
    const hasOwnCode =
      needs.checker || needs.problem.kind === "module" || needs.solvers.some(({ builtin }) => !builtin);
    const waiting = `${this.waitingNotice}${hasOwnCode ? ", and the solvers, problem and checker of this run" : ""}`;
    if (this.fit.length === 0) this.noticeOnce(waiting);
    else this.noticed.delete(waiting);
  }

  private noticeOnce(message: string): void {
    if (!this.noticed.has(message)) this.onNotice(message);
    this.noticed.add(message);
  }
}
