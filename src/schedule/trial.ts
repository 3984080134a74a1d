// The smallest schedule: one solver on one instance that is in memory.
import type { Result } from "../core/result.ts";
import { unpackResults } from "../core/result-columns.ts";
import type { Item } from "../engine/items.ts";
import type { Plan, SolverSpec } from "../engine/protocol.ts";
import { type Driver, oneByOne, type Reply } from "./driver.ts";

export interface Trial {
  input: Uint8Array;
  result: Result;
  answer: Uint8Array | undefined;
  oracleAnswer?: Uint8Array;
  dialogue?: Uint8Array;
}

export type TrialDetails = Pick<Item, "name" | "reference" | "testGroup" | "companions"> & { variants?: number[] };

export interface TrialSetup {
  driver: Driver;
  plan: Plan;
  variants: SolverSpec[];
  signal?: AbortSignal;
}

/** Joins the result in a row of a reply with the bytes that came back for it. */
export function trialFromReply({ returned, oracleReplies }: Reply, row: number, result: Result): Trial {
  const { input = new Uint8Array(0), answer } = returned.find((bytes) => bytes.row === row) ?? {};
  const [, oracle] = oracleReplies.find(([instance]) => instance === result.instance) ?? [];
  const { dialogue } = returned.find((bytes) => bytes.row === row && bytes.dialogue) ?? {};
  return { input, result, answer, dialogue, oracleAnswer: oracle && "answer" in oracle ? oracle.answer : undefined };
}

/** Runs a solver on the input. Returns undefined after a signal, or if the instance belongs to another problem. */
export async function runTrial(
  { driver, plan, variants, signal }: TrialSetup,
  input: Uint8Array,
  details: TrialDetails = {},
): Promise<Trial | undefined> {
  let trial: Trial | undefined;
  await driver.run({
    variants,
    signal,
    settings: { plan, answers: "returned", logs: plan.interactor && "returned" },
    // The input is copied, since sending a view would send the whole buffer behind it to the thread.
    next: oneByOne([{ instance: 0, source: { bytes: new Uint8Array(input) }, ...details }]),
    take(reply) {
      const [result] = unpackResults(reply.results);
      trial ??= result && { ...trialFromReply(reply, 0, result), input };
    },
  });
  return trial;
}
