// Every export, option and field of the library, as a program written against 0.1.0 may use them.
import {
  type CheckResult,
  check,
  defineProblem,
  generate,
  InfeasibleInstanceError,
  InvalidInstanceError,
  type Problem,
  type ProblemDefinition,
  type Random,
  type RunOptions,
  type RunSummary,
  runBatch,
  SolvepoolError,
  solve,
  type TaskResult,
  type Verdict,
} from "solvepool";

const definition: ProblemDefinition = {
  id: "halves",
  validate: (input) => input.trim(),
  size: Number,
  inBounds: (input) => Number(input) < 10,
  check: (input, output, _reference) => ({ verdict: 2 * Number(output) === Number(input) ? "AC" : "WA", detail: output }),
  solvers: {
    divide(input) {
      if (Number(input) % 2) throw new InfeasibleInstanceError("it is odd");
      return String(Number(input) / 2);
    },
  },
  families: { even: (n, random: Random) => String(2 * random.shuffle([random.int(n, n) + Math.floor(random.next())])[0]) },
  sizes: { min: 1, max: 9 },
  shrink: (input) => [String(Number(input) - 2)],
};
const problem: Problem = defineProblem(definition);
const instance: string = generate({ problem, n: 3, family: "even", seed: 1 });
const half: string = solve(instance, { problem, solver: "divide" });
const bytes: Uint8Array = solve(new TextEncoder().encode("1\n.\n"), { problem: "rooks" });
const checks: CheckResult[] = [check(instance, half, { problem }), check("6", "2", { problem }), check("7", "3", { problem })];

const rows: TaskResult[] = [];
const options: RunOptions = {
  paths: ["sums"],
  include: ["*.in"],
  exclude: ["4.in"],
  problem: "generic",
  solvers: ["add.mjs", { solver: "add.mjs", label: "again" }, { cmd: "./faulty.sh", label: "faulty", cwd: "." }],
  checker: "testlib:true",
  timeoutMs: 20_000,
  memoryBytes: 2 ** 30,
  outputBytes: 2 ** 20,
  answers: false,
  out: "from-library",
  resume: false,
  jobs: 1,
  redis: undefined,
  signal: new AbortController().signal,
  onResult: (result) => rows.push(result),
};
const summary: RunSummary = await runBatch(options);
const failed: Verdict[] = summary.failures.map(({ verdict }) => verdict);
const errors = [InfeasibleInstanceError, InvalidInstanceError].map((kind) => new kind("") instanceof SolvepoolError);

console.log(JSON.stringify({ half, bytes: [...bytes], checks, rows: rows.length, row: Object.keys(rows[0]), failed, errors }));
