// A module's hot loop, however its file is written, against the same loop as plain JavaScript under `node`.

import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ROOT } from "../support/paths.ts";
import { builds, DATA, dataset, freshOut, interleaved, run, show, solvepool, target, timeMs } from "./measure.ts";

/** It makes a closure in each step, and uses a constant and a function of another file. */
const loop = (type: string) => `function solve(input${type}) {
  let total = 0;
  for (let step = 0, steps = Number(input); step < steps; step++) {
    const mixed = (value${type && ": number"}) => mix(value, step) % MODULUS;
    total = mixed(total);
  }
  return String(total);
}`;

const HELPER = "const MODULUS = 1000003;\nconst mix = (a, b) => 31 * a + b;\n";
const IMPORT = 'import { MODULUS, mix } from "./helper.mjs";';
const CALLS = 9;

const SOLVERS = {
  "plain.ts": `${IMPORT}\nexport default ${loop(": string")}`,
  "comment.ts": `// We require n > 0.\n${IMPORT}\nexport default ${loop(": string")}`,
  "package.ts": `import one from "one";\n${IMPORT}\nif (one !== 1) throw 0;\nexport default ${loop(": string")}`,
  "dynamic.ts": `const { MODULUS, mix } = await import("./helper.mjs");\nexport default ${loop(": string")}`,
};

const FILES = {
  ...SOLVERS,
  ...Object.fromEntries(Array.from({ length: CALLS }, (_, at) => [`in/${at}.in`, "10000000"])),
  "helper.mjs": `${HELPER}export { MODULUS, mix };`,
  "node_modules/one/index.js": "module.exports = 1;",
  "node.mjs": `${IMPORT}\n${loop("")}
    const times = Array.from({ length: ${CALLS} }, () => {
      const start = performance.now();
      solve("10000000");
      return performance.now() - start;
    });
    console.log(times.sort((a, b) => a - b)[${CALLS >> 1}]);`,
};

/** What the way to a module adds to its time, and to the run's. */
function builtinAsModule(problem: string, n: number, family: string, solver: string, name: string): void {
  const file = `modules/${problem}.ts`;
  const source = join(ROOT, `src/problems/${problem}/solvers/${solver}.ts`);
  writeFileSync(join(DATA, file), `export { ${name} as solveBytes } from ${JSON.stringify(source)};`);
  const flags = ["--solver", solver, "--solver", file, "--time", "3s", "--json", "--out", freshOut()];
  const { solvers } = JSON.parse(run(solvepool("bench", dataset(problem, n, 20, [family]), ...flags)));
  show(Object.fromEntries(solvers.map((own) => [own.solver === solver ? solver : "as a module", own.medianMs])));
  if (problem !== "rooks") return;
  const folder = dataset("rooks", 1000, 1000, ["sparse", "random", "dense"]);
  const whole =
    (chosen: string, cli = solvepool()) =>
    () =>
      timeMs([...cli, "run", folder, "--solver", chosen, "--no-answers", "--out", freshOut()]);
  for (const module of [file, join(ROOT, "tests/fixtures/rooks.mjs")]) {
    const ms = interleaved({ "built-in": whole(solver), ...builds((cli) => whole(module, cli)) });
    console.log(`1,000 boards with ${basename(module)}`);
    show(ms);
    if (ms.other) target("against the other build", ms.solvepool / ms.other, "at most", 0.6);
  }
}

export function modules(): void {
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(DATA, "modules", name)), { recursive: true });
    writeFileSync(join(DATA, "modules", name), text);
  }
  const medianOf = (name: string) => () => {
    const flags = ["--problem", "generic", "--solver", `modules/${name}`, "--jobs", "1", "--json"];
    return JSON.parse(run(solvepool("run", "modules/in", ...flags, "--out", freshOut()))).solvers[0].medianMs;
  };
  const ms = interleaved({
    node: () => Number(run([process.execPath, "modules/node.mjs"])),
    ...Object.fromEntries(Object.keys(SOLVERS).map((name) => [name, medianOf(name)])),
  });
  show(ms);
  for (const name in SOLVERS)
    target(`the hot loop of ${name} against plain JavaScript`, ms[name] / ms.node, "at most", 1.1);
  builtinAsModule("painter", 9, "full", "peel", "solvePeel");
  builtinAsModule("tournament", 100, "open", "simd", "solveSimd");
  builtinAsModule("rooks", 1000, "random", "simd-scan", "solveSimdScan");
}
