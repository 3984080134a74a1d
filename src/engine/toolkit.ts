import { getOrAdd } from "../core/lists.ts";
import type { Judge } from "./judges/judge.ts";
import { openJudge } from "./judges/open.ts";
import type { Plan } from "./protocol.ts";
import { openRunner, type Runner } from "./runners.ts";

const judges = new Map<string, Promise<Judge>>();
const runners = new Map<string, Promise<Runner>>();

// A thread keeps its judges and runners from chunk to chunk, and with them their child processes.

export function judgeFor(plan: Plan): Promise<Judge> {
  return getOrAdd(judges, JSON.stringify([plan.problem, plan.checker]), () => openJudge(plan));
}

export function runnerFor(plan: Plan, solver: number): Promise<Runner> {
  return getOrAdd(runners, JSON.stringify(plan.solvers[solver]), () => openRunner(plan.solvers[solver], plan));
}
