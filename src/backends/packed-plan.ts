// A sweep's plan can have megabytes. It crosses to the threads in shared memory, and each reads it only once.
import type { Plan } from "../engine/protocol.ts";

export type PackedPlan = Plan | { id: number; json: SharedArrayBuffer };

const MOST_SOLVERS_SENT = 32;

const packed = new WeakMap<Plan, PackedPlan>();
let lastId = 0;

export function packPlan(plan: Plan): PackedPlan {
  if (plan.solvers.length <= MOST_SOLVERS_SENT) return plan;
  let known = packed.get(plan);
  if (!known) {
    const text = JSON.stringify(plan);
    known = { id: ++lastId, json: new SharedArrayBuffer(Buffer.byteLength(text)) };
    Buffer.from(known.json).write(text);
    packed.set(plan, known);
  }
  return known;
}

let last: { id: number; plan: Plan } | undefined;

export function unpackPlan(given: PackedPlan): Plan {
  if (!("json" in given)) return given;
  if (last?.id !== given.id) last = { id: given.id, plan: JSON.parse(Buffer.from(given.json).toString()) };
  return last.plan;
}
