// The seeds of a search and of its final test. They follow from the record, so a resumed search has the same ones.
import { deriveSeed } from "../../core/random.ts";
import type { RunRecord } from "../../record/record.ts";
import { tuningOf } from "./outcomes.ts";

export const listedSeedsOf = ({ plan, seeds }: RunRecord): number[] | undefined =>
  plan.seeds ? (seeds as number[]) : undefined;

/** For an instance's turns, from 0 up. With `listed` seeds, it has only as many turns. */
export function seedOf(searchSeed: number, listed: number[] | undefined, place: number, turn: number): number {
  return listed ? listed[(place + turn) % listed.length] : 1 + (deriveSeed(searchSeed, place, turn) % 999_999);
}

/** `place` is the instance's among the unseen ones. */
export const testSeedOf = (record: RunRecord, place: number, turn: number): number =>
  seedOf(deriveSeed(tuningOf(record).seed), listedSeedsOf(record), place, turn);
