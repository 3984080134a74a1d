// Runs and records with no thread or process.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Backend } from "../../src/backends/backend.ts";
import { thisMachine } from "../../src/core/machine.ts";
import { resolveLimits } from "../../src/core/options.ts";
import type { Result } from "../../src/core/result.ts";
import { packResults } from "../../src/core/result-columns.ts";
import type { Chunk, Item } from "../../src/engine/items.ts";
import { asVariantSpec } from "../../src/engine/protocol.ts";
import { Assumptions } from "../../src/plan/assumptions.ts";
import { ReadRecorder } from "../../src/plan/read-recorder.ts";
import { RunRecord } from "../../src/record/record.ts";
import { Driver } from "../../src/schedule/driver.ts";
import { SCHEDULES } from "../../src/schedule/index.ts";
import { Run } from "../../src/schedule/run.ts";
import type { Sandbox } from "./sandbox.ts";
import { thisThread } from "./this-thread.ts";

const MACHINE = thisMachine();

export const NOTHING = {
  reads: [],
  returned: [],
  oracleReplies: [],
  passedOver: [],
  rest: [],
  starved: [],
  busyMs: 1,
  waitedMs: 0,
};

export function resultWith(fields: Partial<Result>): Result {
  const facts = { problem: "generic", n: 1, bytes: 1, modified: 1, inBounds: undefined, seed: undefined };
  return {
    instance: 0,
    variant: 0,
    ...facts,
    verdict: "AC",
    solveMs: 1,
    checkMs: 1,
    answered: false,
    notes: undefined,
    ...fields,
  };
}

/** A backend whose results are what `outcomeOf` says. It keeps the chunks that it gets. */
export function scripted(
  outcomeOf: (item: Item, variant: number, chunk: Chunk) => Partial<Result> = () => ({}),
  capacity = 4,
) {
  const chunks: Chunk[] = [];
  const backend: Backend = {
    capacity,
    chunkMs: 25,
    async run(chunk) {
      chunks.push(chunk);
      await nextTurn();
      const results: Result[] = [];
      let done = 0;
      for (const item of chunk.items) {
        const { instance, seed, variants = [...chunk.variants.keys()] } = item;
        const own = variants.map((variant) =>
          resultWith({ instance, variant, seed, ...outcomeOf(item, variant, chunk) }),
        );
        results.push(
          ...own.map((result) => ({ ...result, notes: result.notes ?? (result.verdict === "AC" ? undefined : {}) })),
        );
        done++;
        if ((chunk.timing || chunk.stopAtFault) && own.some(({ verdict }) => verdict !== "AC")) break;
      }
      const rest = chunk.items.slice(done).map((_, at) => ({ position: done + at }));
      return { ...NOTHING, results: packResults(results), rest, probeMs: 1 };
    },
    close: async () => {},
  };
  return { ...backend, chunks };
}

/** Modules that nothing can load, on instances that need not exist. */
export function madeUpWorkload(instances: string[], labels: string[], request = {}, plan = {}) {
  const variantOf = (label: string, params?: Record<string, string>) =>
    asVariantSpec({
      ...{ kind: "module", label, path: `/${label}.mjs`, fingerprint: label },
      ...(params && {
        params,
        variantOf: label,
        label: `${label}[${Object.entries(params).map((own) => own.join("="))}]`,
      }),
    });
  return {
    instances,
    wholeSet: instances,
    request: { cwd: "/", ...request },
    plan: {
      cwd: "/",
      project: "/",
      problem: { kind: "generic", id: "generic", fingerprint: "" },
      limits: resolveLimits({}),
      ...plan,
    },
    variants: labels.map((label) => variantOf(label)),
    variantOf: async (label, params) => variantOf(label, params),
    itemFor: (instance: number): Item => ({ instance, source: instances[instance] }),
    ...{ root: "/", references: new Map(), passedOver: { count: 0, examples: [] }, warnings: [] },
    recorder: new ReadRecorder({ cwd: "/", project: "/" }),
    assumptions: new Assumptions(),
  };
}

export function openingOf(workload, schedule = SCHEDULES.run) {
  return { schedule, commandLine: [], request: workload.request, resume: true, startedAt: new Date() };
}

/** In the sandbox's folder `o`, whose run it resumes if there is one. */
export function openRun(
  box: Sandbox,
  workload,
  { backend = thisThread, schedule = SCHEDULES.run, signal = undefined } = {},
): Run {
  box.write({ "o/.keep": "" });
  return new Run(box.path("o"), workload, new Driver(backend, { signal }), openingOf(workload, schedule));
}

export async function follow(box: Sandbox, workload, options = {}): Promise<RunRecord> {
  const run = openRun(box, workload, options);
  await (options.schedule ?? SCHEDULES.run).follow(run);
  run.end(true);
  return run.record;
}

/** A finished run that is only in memory. */
export function madeUpRecord(instances: string[], labels: string[], start = {}, plan = {}): RunRecord {
  const { request, variants, passedOver, ...workload } = madeUpWorkload(instances, labels, {}, plan);
  const record = new RunRecord(
    {
      ...{ command: "run", version: "0", commandLine: [], startedAt: new Date().toISOString(), machine: MACHINE },
      ...{
        request,
        plan: workload.plan,
        instances: instances.length,
        answersRoot: "/d",
        passedOver,
        warnings: [],
        ...start,
      },
    },
    variants,
    instances,
  );
  record.apply({ type: "end", finished: true, wallMs: 1, otherProblems: passedOver, workers: [] });
  return record;
}
