// A user's solver is for one problem, so without `--problem` its instances must all be of the same one. A sample of
// them is looked at first, since opening every file costs as much as a quick solver. The results show the rest.
import { mendable } from "../../core/remedy.ts";
import { NO_VARIANT } from "../../core/result.ts";
import { type ResultBatch, unpackResults } from "../../core/result-columns.ts";
import { listed } from "../../core/words.ts";
import { below, readHead } from "../../engine/sources/file.ts";
import { guessProblem, tryRecognise } from "../../problems/index.ts";

const SAMPLE = 2000;

export class OneProblem {
  /** An instance of each problem. */
  private readonly examples = new Map<string, string>();

  constructor(
    private readonly instances: string[],
    cwd: string,
  ) {
    const step = Math.max((instances.length - 1) / SAMPLE, 1);
    for (let at = 0; Math.round(at) < instances.length; at += step) {
      const path = instances[Math.round(at)];
      const head = readHead(below(cwd, path));
      const guess = guessProblem(head);
      const problem = guess && this.examples.has(guess) ? guess : tryRecognise(head);
      if (problem && !this.examples.has(problem)) this.examples.set(problem, path);
    }
    this.requireOne();
  }

  /** Before the results are kept. */
  review(batch: ResultBatch): void {
    if (batch.problems.every((problem) => this.examples.has(problem))) return;
    for (const { variant, problem, instance } of unpackResults(batch)) {
      if (variant !== NO_VARIANT && !this.examples.has(problem)) this.examples.set(problem, this.instances[instance]);
    }
    this.requireOne();
  }

  private requireOne(): void {
    if (this.examples.size < 2) return;
    const mix = listed([...this.examples].map(([problem, path]) => `${problem} (${path})`));
    throw mendable(`the instances mix ${mix}; say with --problem which one your solver is for`, {
      put: ["--problem", [...this.examples.keys()][0]],
    });
  }
}
