// Whether this machine lets files be observed, and what the steps of planning are seen to read.

import { once } from "node:events";
import { BuildError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { ensureClaimsFolder, ObservedProcess } from "../engine/observing/observed.ts";
import type { Reads } from "../engine/observing/reads.ts";
import { killGroup } from "../engine/processes/supervisor.ts";
import type { Observer } from "../engine/protocol.ts";
import { isBuildProduct } from "./cache.ts";
import { FileChanged, type ReadSet, resolveReads, snapshotReadSet } from "./read-set.ts";

/** Whether observing works, by the launcher's path. */
const probes = new Map<string, Promise<boolean>>();
let isGivenUp = false;

/** Stops observing for the rest of this process. Call this after a program that cannot run under the observer. */
export function giveUpObserving(): void {
  isGivenUp = true;
}

/** Probes the system by observing a shell that does nothing. */
async function seesFiles(observer: Observer): Promise<boolean> {
  const probe = new ObservedProcess(observer, ["/bin/sh", "-c", ":"], {
    cwd: "/",
    stdio: ["ignore", "ignore", "ignore"],
  });
  const [exitCode] = await once(probe.child, "exit").catch(() => []);
  const { programs, isUnobservable } = probe.reads;
  killGroup(probe.child);
  probe.close();
  return exitCode === 0 && programs.length > 0 && !isUnobservable;
}

export async function observerFor(launcher: string | undefined): Promise<Observer | undefined> {
  if (launcher === undefined || isGivenUp) return undefined;
  const observer = { launcher, claims: ensureClaimsFolder() };
  return (await getOrAdd(probes, launcher, () => seesFiles(observer))) ? observer : undefined;
}

/** Each listener is told what planning reads, even in a step that then fails. `--watch` follows those files. */
export const planningListeners = new Set<(reads: Pick<ReadSet, "files" | "listed">) => void>();

const MOST_TRIES = 3;

/** Gathers what the steps of one build read. */
export class Trace {
  private readonly steps: Reads[] = [];

  /**
   * With `isCompiler`, files that were only asked about in a listed folder are left out: a compiler opens all that it
   * needs, and javac asks about every file beside a source. `make`, though, depends on the files that it asks about.
   */
  constructor(
    public observer: Observer | undefined,
    private readonly isCompiler = false,
  ) {}

  /** Adds a step's reads. Returns false if the step was killed because it cannot be observed. */
  add(reads: Reads | undefined): boolean {
    if (reads?.isUnobservable) {
      giveUpObserving();
      this.observer = undefined;
    } else if (reads) this.steps.push(reads);
    return !reads?.isUnobservable;
  }

  /** Returns what the steps have read and not written since the last call. Throws if a file changed under them. */
  private take(known: string[]): ReadSet {
    const steps = this.steps.splice(0);
    const leftOut = new Set(
      steps.flatMap(({ written, entries = [] }) => (this.isCompiler ? [...written, ...entries] : written)),
    );
    const sets = steps.map((step) => resolveReads(step, (path) => !leftOut.has(path) && !isBuildProduct(path)));
    const files = new Map([...sets, snapshotReadSet(known)].flatMap((set) => [...set.files]));
    const programs = sets.flatMap((set) => set.programs);
    const listed = sets.flatMap((set) => set.listed);
    for (const listener of planningListeners) listener({ files, listed });
    return { files, programs, listed, isWhole: this.observer !== undefined };
  }

  /** Runs the steps, and repeats them if a file changed meanwhile. The `known` files count as read in any case. */
  async record<T>(known: string[], run: () => Promise<T>): Promise<[T, ReadSet]> {
    for (let tries = 1; ; tries++) {
      const before = snapshotReadSet(known);
      const [outcome] = await Promise.allSettled([run()]);
      try {
        const reads = this.take(known);
        for (const [path, state] of before.files) if (reads.files.get(path) !== state) throw new FileChanged(path);
        if (outcome.status === "fulfilled") return [outcome.value, reads];
        if (outcome.reason instanceof BuildError) outcome.reason.files = [...reads.files];
        throw outcome.reason;
      } catch (error) {
        if (!(error instanceof FileChanged) || tries === MOST_TRIES) throw error;
      }
    }
  }
}
