// Whether this machine lets files be observed, and what the steps of planning are seen to read.

import { once } from "node:events";
import { BuildError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { claimsFolder, ObservedProcess } from "../engine/observing/observed.ts";
import type { Reads } from "../engine/observing/reads.ts";
import { killGroup } from "../engine/processes/supervisor.ts";
import type { Observer } from "../engine/protocol.ts";
import { isBuildProduct } from "./cache.ts";
import { FileChanged, type ReadSet, readSetOf, settled } from "./read-set.ts";

/** By launcher. */
const probes = new Map<string, Promise<boolean>>();
let isGivenUp = false;

/** For the rest of this process, after a program that cannot run under the observer. */
export function giveUpObserving(): void {
  isGivenUp = true;
}

async function seesFiles(observer: Observer): Promise<boolean> {
  const probe = new ObservedProcess(observer, ["/bin/sh", "-c", ":"], {
    cwd: "/",
    stdio: ["ignore", "ignore", "ignore"],
  });
  const [exitCode] = await once(probe.child, "exit").catch(() => []);
  const { programs, isHidden } = probe.reads;
  killGroup(probe.child);
  probe.close();
  return exitCode === 0 && programs.length > 0 && !isHidden;
}

export async function observerFor(launcher: string | undefined): Promise<Observer | undefined> {
  if (launcher === undefined || isGivenUp) return undefined;
  const observer = { launcher, claims: claimsFolder() };
  return (await getOrAdd(probes, launcher, () => seesFiles(observer))) ? observer : undefined;
}

/** For `--watch`, which must also know what a step read that then failed. */
export const planningListeners = new Set<(reads: Pick<ReadSet, "files" | "listed">) => void>();

const MOST_TRIES = 3;

/** Gathers what the steps of one build read. */
export class Trace {
  private readonly steps: Reads[] = [];

  /** A compiler opens all that it needs, and javac asks about every file beside a source. `make` rests on what it asks. */
  constructor(
    public observer: Observer | undefined,
    private readonly isCompiler = false,
  ) {}

  /** False where the step was killed since it cannot be observed. */
  add(reads: Reads | undefined): boolean {
    if (reads?.isHidden) {
      giveUpObserving();
      this.observer = undefined;
    } else if (reads) this.steps.push(reads);
    return !reads?.isHidden;
  }

  /** What the steps have read since the last call, and not written. It throws where a file has changed under them. */
  take(counts = (path: string): boolean => !isBuildProduct(path), known: string[] = []): ReadSet {
    const steps = this.steps.splice(0);
    const leftOut = new Set(
      steps.flatMap(({ written, entries = [] }) => (this.isCompiler ? [...written, ...entries] : written)),
    );
    const sets = steps.map((step) => settled(step, (path) => !leftOut.has(path) && counts(path)));
    const files = new Map([...sets, readSetOf(known)].flatMap((set) => [...set.files]));
    const [programs, listed] = (["programs", "listed"] as const).map((key) => sets.flatMap((set) => set[key]));
    for (const listener of planningListeners) listener({ files, listed });
    return { files, programs, listed, isWhole: this.observer !== undefined };
  }

  /** Runs the steps, and again where a file changed under them. `known` are read in any case. */
  async of<T>(known: string[], run: () => Promise<T>): Promise<[T, ReadSet]> {
    for (let tries = 1; ; tries++) {
      const before = readSetOf(known);
      const [outcome] = await Promise.allSettled([run()]);
      try {
        const reads = this.take(undefined, known);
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
