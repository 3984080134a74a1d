// How often a search says what is not so.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../../src/core/lists.ts";
import { target } from "../measure.ts";
import { targetNamed, tuned } from "./targets.ts";

const MATTERING = "a b c d e mode";

export function falseGains(): void {
  const [bowl, searches] = [targetNamed("bowl"), 200];
  // The noise of bowl follows the text of its values, so these settings differ only in their luck.
  const space = join(bowl.folder, "idle.txt");
  const fixed = ["b=0.3", "c=0.01", "d=12", "e=0.85", "mode=third"].map((word, at) => `f${at} "" c (${word})`);
  writeFileSync(space, ['a "a=0.700000000" i (1000, 9999)', 'u "u=" r (0, 1)', ...fixed].join("\n"));
  const gains = range(searches).filter(
    (seed) => tuned({ ...bowl, space }, "--budget", "60", "--seed", `${seed}`).test?.conclusion === "better",
  );
  target(
    `gains claimed in ${searches} searches of idle parameters`,
    (100 * gains.length) / searches,
    "at most",
    5,
    "%",
  );
}

export function effects(): void {
  const [bowl, searches] = [targetNamed("bowl"), 20];
  for (const budget of [300, 1000]) {
    const found = range(searches).map((seed) => {
      const { parameters } = tuned(bowl, "--budget", `${budget}`, "--seed", `${seed}`, "--jobs", "1");
      return parameters
        .flatMap(({ name, matters }) => (matters ? name : []))
        .sort()
        .join(" ");
    });
    const others = found.filter((names) => names !== MATTERING);
    if (others.length > 0) console.log(`other answers: ${others.join("; ")}`);
    const what = `searches of ${budget} tasks, of ${searches}, that name just the six parameters of bowl`;
    if (budget === 1000) target(what, searches - others.length, "at least", 0.9 * searches, "");
    else console.log(`${what}: ${searches - others.length}`);
  }
}
