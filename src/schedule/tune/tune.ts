// The schedule of `tune`: a search on the training instances, and then its best setting against the start on the others.

import { finalistsOf, finalTestOf } from "../../analysis/tuning/final-test.ts";
import { START, unseenIn } from "../../analysis/tuning/outcomes.ts";
import { listedSeedsOf, testSeedOf } from "../../analysis/tuning/seeds.ts";
import { range } from "../../core/lists.ts";
import type { Item } from "../../engine/items.ts";
import { oneByOne } from "../driver.ts";
import type { Run } from "../run.ts";
import { Search } from "./search.ts";

/** One that fails the test makes way for the next. */
const MOST_FINALISTS = 3;

/** Where there are few test instances, they get more seeds, until the test is this share of the search. */
const [TEST_SHARE, MOST_SEEDS] = [0.1, 10];

/** However short the search, so that the noise of single tasks does not hide a gain. */
const FEWEST_PAIRS = 8;

/** For each turn. */
function testItems({ record, workload }: Run, finalist: number, search: Search): Item[][] {
  const test = unseenIn(record);
  const fitting = Math.floor((TEST_SHARE * search.done) / 2 / test.length);
  const turns = Math.min(
    Math.max(fitting, Math.ceil(FEWEST_PAIRS / test.length)),
    listedSeedsOf(record)?.length ?? MOST_SEEDS,
    search.repeatsCanDiffer ? MOST_SEEDS : 1,
  );
  return range(turns).map((turn) =>
    test.flatMap((instance, place) => {
      const seed = testSeedOf(record, place, turn);
      const open = [...new Set([START, finalist])].filter(
        (variant) => !record.results.has({ instance, variant, seed }),
      );
      // Whichever always ran first would always meet cold caches, and the other would find what it has kept.
      const variants = (place + turn) % 2 ? open : open.reverse();
      return open.length > 0 && !record.isInvalid(instance) ? { ...workload.itemFor(instance), variants, seed } : [];
    }),
  );
}

export async function searchAndTest(run: Run): Promise<void> {
  const { record, driver } = run;
  const search = new Search(run);
  await search.spendBudget();
  const finalists = finalistsOf(record).map(({ variant }) => variant);
  for (let at = 0; at < MOST_FINALISTS && !driver.signal?.aborted; at++) {
    if (at === finalists.length) {
      const variant = await search.nextFinalist(finalists);
      if (variant === undefined) return;
      finalists.push(variant);
      run.append({ type: "lead", variant, tasks: search.done, ms: record.leads.at(-1)?.ms ?? 0, isFinal: true });
    }
    if (unseenIn(record).length === 0) return;
    // The first turn ends before the others begin, so that it shows the settings on instances that are new to them.
    const [first, ...later] = testItems(run, finalists[at], search);
    for (const items of [first, later.flat()])
      await run.solve({ next: oneByOne(items), count: { unit: "rounds of the final test", total: items.length } });
    if (!finalTestOf(record, finalists[at]).fault) return;
  }
}
