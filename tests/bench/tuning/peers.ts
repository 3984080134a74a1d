// irace and Optuna on a target. A search has a seed and its cost is the same on any machine, so each is made only once.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { peerFile, run } from "../measure.ts";
import type { Target } from "./targets.ts";

const PYTHON = process.env.PYTHON ?? "python3";

const PEERS = {
  irace: {
    words: ["Rscript", peerFile("tune_irace.R")],
    version: ["Rscript", "-e", "cat(format(packageVersion('irace')))"],
    advice: "install Debian's r-cran-irace",
  },
  Optuna: {
    words: [PYTHON, peerFile("tune_optuna.py")],
    version: [PYTHON, "-c", "import optuna; print(optuna.__version__)"],
    advice: "set PYTHON to a Python that has optuna",
  },
};

export function openPeers() {
  return Object.entries(PEERS).map(([name, { words, version, advice }]) => {
    let label: string;
    try {
      label = `${name} ${run(version).trim()}`;
    } catch {
      console.error(`This benchmark needs ${name}: ${advice}`);
      process.exit(2);
    }
    /** NaN where the peer refuses so small a budget. */
    const costOf = (target: Target, budget: number, seed: number): number => {
      const kept = join(target.folder, `${label} ${budget} ${seed}`);
      if (!existsSync(kept)) {
        const setting = run([...words, target.program, target.space, target.train, `${budget}`, `${seed}`]).trim();
        writeFileSync(kept, `${setting === "" ? Number.NaN : target.costOf(setting.split(/\s+/))} ${setting}`);
      }
      return Number.parseFloat(readFileSync(kept, "utf8"));
    };
    return { label, costOf };
  });
}
