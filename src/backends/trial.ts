import { decodeResults, type Result } from "../core/result.ts";
import type { Item, Plan } from "../engine/protocol.ts";
import type { Backend } from "./backend.ts";

export interface Trial {
  input: Uint8Array;
  result: Result;
  answer: Uint8Array | undefined;
  oracleAnswer?: Uint8Array;
}

export type TrialDetails = Pick<Item, "solvers" | "name" | "reference" | "testGroup">;

/** One solver on one instance that is in memory. Undefined if the instance belongs to another problem. */
export async function runTrial(
  backend: Backend,
  plan: Plan,
  input: Uint8Array,
  { checkReferences, ...details }: TrialDetails & { checkReferences?: boolean } = {},
): Promise<Trial | undefined> {
  // A view would take the whole buffer behind it across to the thread.
  const item = { instance: 0, source: { bytes: new Uint8Array(input) }, ...details };
  const outcome = await backend.run({
    plan,
    items: [item],
    answers: "returned",
    keepOracle: true,
    checkReferences,
    indivisible: true,
  });
  const [result] = decodeResults(outcome.results);
  return result && { input, result, answer: outcome.answers[0], oracleAnswer: outcome.oracleAnswers[0]?.[1] };
}
