/** @module-tag integration */
// With every flag, two remote workers leave the run folder that a local run leaves.
import { readdirSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { OPTIONS } from "../../src/core/option-table.ts";
import { flagName } from "../../src/core/options.ts";
import { cluster } from "../support/cluster.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { soakAfter } from "../support/soak.ts";

const sh = (script: string) => `#!/bin/sh\n${script}\n`;

/** Both sides have the code. */
const CODE = {
  files: sh('read n < in.txt; ls; [ $n = 3 ] && n=0; echo $n > out.txt; echo "note $n" >&2; exit 10'),
  patient: sh("read n; trap 'echo $n; exit 0' TERM; [ $n = 2 ] && while :; do sleep 0.02; done; echo $n"),
  hungry: sh("read n; case $n in 2) exec yes;; 3) exec awk 'BEGIN { for (s = 1;;) s = s s }';; esac; echo $n"),
  third: sh(`awk '{ printf "%.7f ok\\n", $1 == 6 ? 0 : $1 / 3 }'`),
  "exact.mjs": 'export default (n) => n / 3 + " OK";',
  sat: sh(
    'read n < "$1"; cat "$(echo "$1" | sed s/in$/tim/)" >&2 || exit 1; [ $n = 4 ] && n=UNKNOWN; echo "s $n"; echo "k = $2$3" >&2',
  ),
  differs: sh('! cmp -s "$2" "$3"'),
  scorer: sh('read n < "$2"; echo "Score = $((n * 10))"; [ $n != 5 ]'),
  tester: sh('read n; got=$(echo $n | "$@"); echo "$got"; echo "Score = $((got % 3))" >&2'),
  "variant.mjs": "export default (n, { params }) => ({ answer: n, metrics: { k: params.v * n } });",
};

const INSTANCES = Object.fromEntries(
  range(6).flatMap((k) => [
    [`d/${k % 2}/${k + 1}.in`, `${k + 1}\n`],
    [`d/${k % 2}/${k + 1}.ans`, `${k + 1}\n`],
    [`bare/${k + 1}.dat`, `${k + 1}\n`],
    [`gz/${k + 1}.in.gz`, gzipSync(`${k + 1}\nsize ${10 * k + 5}\n`)],
    [`gz/${k + 1}.tim.gz`, gzipSync(`beside ${k}\n`)],
    [`gz/${k + 1}.ans.gz`, gzipSync(`${k + 1}\n`)],
  ]),
);

/** What the run and the workers both say, what only the run says, and the verdicts that must come of it. */
const CASES = [
  [
    "--label f --cmd ./files --input-file in.txt --output-file out.txt",
    "run d --ok-exit 10 --private-dir --cpu-limit 20s --group (\\d)\\.in",
    "AC WA",
  ],
  ["--cmd cat", "run gz --no-decompress --include *.in.gz --answers {dir}/{stem}.tim.gz", "WA"],
  ["--cmd cat --interactor score:./tester", "run d --maximize score", "AC WA"],
  ["--cmd cat --checker testlib:./differs", "run bare --include *.dat --no-reference --shard 2/3", "AC"],
  ["--cmd ./patient", "run d --timeout 500ms --grace 5s --no-answers --exclude 6.in", "AC"],
  ["--cmd ./hungry", "run d bare/big.in --memory 64MB --output-limit 1MB --input-limit 1KB", "AC INVALID MLE OLE"],
  [
    "--cmd ./third --oracle exact.mjs",
    "run bare --include *.dat --tolerance 1e-6 --ignore-case --match-lines --fail-fast",
    "AC WA",
  ],
  [
    "--cmd ./sat~{}~{v}~{seed} --result ^s~(\\w+) --metric k --size size~(\\d+) --param v=1,2",
    "run gz --seeds 2 --minimize k --best best.txt --best-column 2 --feature A~B --note far",
    "AC UNSOLVED",
  ],
  [
    "--cmd cat --solver variant.mjs --param v=1,2 --metric k --checker score:./scorer",
    "run d --maximize score --invalid-score 20 --features kinds.csv --by kind",
    "AC WA",
  ],
  [
    "--cmd ./patient --cmd cat",
    "bench d --timeout 500ms --allow-timeouts --baseline cat --repeat 2 --seed 3",
    "AC TLE",
  ],
  [
    "--cmd cat --solver variant.mjs --param v=1",
    "bench d --repeat 6 --build true --minimize peak_kb --fail-slower 100000% --fail-worse 100000% --export gate.md",
    "AC",
  ],
];

const wordsOf = (line: string) => line.split(" ").map((word) => word.replaceAll("~", " "));
const MEASURED = /_ms$|^(peak_kb\w*|host|speedup|ci_low|ci_high|exponent|note|conclusion|rank|best_on|p_value)$/;

function contentsOf(box: Sandbox, out: string) {
  const byMemory = JSON.parse(box.read(`${out}/run.json`)).objective?.name === "peak_kb";
  const contentOf = (name: string) => {
    if (name.startsWith("logs/") && name.endsWith(".stdout")) return box.read(`${out}/${name}`).slice(0, 100);
    if (name.includes("/")) return box.read(`${out}/${name}`);
    if (!name.endsWith(".csv") || ["by-instance.csv", "scaling.csv"].includes(name)) return "there";
    const isMeasured = (key: string) => MEASURED.test(key) || (byMemory && ["mean", "relative"].includes(key));
    const rows = box.csv(`${out}/${name}`).map((row) =>
      Object.entries(row)
        .filter(([key]) => key !== "reason")
        .map(([key, cell]) => (isMeasured(key) ? key : `${key} ${cell}`)),
    );
    return rows.map(String).sort();
  };
  const names = readdirSync(box.path(out), { recursive: true, encoding: "utf8" });
  const { commandLine, earlierCommandLines, workers, jobs, startedAt, wallMs, programs, observed, ...settings } =
    JSON.parse(box.read(`${out}/run.json`));
  const files = names.filter((name) => statSync(box.path(`${out}/${name}`)).isFile());
  return { settings, ...Object.fromEntries(files.map((name) => [name, contentOf(name)])) };
}

soakAfter(3, CASES)("%s, %s", async ([shared, own, verdicts], context) => {
  const { box, url, worker } = await cluster(context);
  box
    .write({ ...INSTANCES, "bare/big.in": "1".repeat(2000), "best.txt": "1 5\n", "kinds.csv": "name,kind\n1,a\n2,b\n" })
    .write(CODE, 0o755);
  box.write(Object.fromEntries(Object.entries(CODE).map(([name, code]) => [`w/${name}`, code])), 0o755);
  const offer = wordsOf(`--problem generic ${shared}`);
  await Promise.all([worker(offer), worker(offer)]);
  const local = await box.cli([...wordsOf(`${own} --jobs 1 --out local`), ...offer]);
  const remote = await box.cli([...wordsOf(`${own} --redis ${url} --out remote`), ...offer]);
  expect([remote.code, remote.stderr]).toEqual([local.code, ""]);
  expect([...new Set(box.csv("remote/results.csv").map(({ verdict }) => verdict))].sort().join(" ")).toBe(verdicts);
  expect(contentsOf(box, "remote")).toEqual(contentsOf(box, "local"));

  await box.cli(`${own.split(" ")[0]} --resume --redis ${url} --out remote`);
  expect(contentsOf(box, "remote")).toEqual(contentsOf(box, "local"));
});

test("a solver's own result, metrics and params hold on workers too", async (context) => {
  const { box, url, worker } = await cluster(context);
  const modules = {
    "a.mjs": 'export default (n, { params }) => "s " + n + "k = " + Object.keys(params).length + params.v;',
    "b.mjs": 'export default (n, { params }) => "r " + n + "k = " + Object.keys(params).length + params.w;',
  };
  const solvers = [
    { solver: "a.mjs", result: "^s (\\d)", metrics: { k: true }, params: { v: [1, 2] } },
    { solver: "b.mjs", result: "^r (\\d)", params: { w: [3] } },
  ];
  box.write({ ...INSTANCES, ...modules, "b.json": JSON.stringify({ paths: ["d"], problem: "generic", solvers }) });
  box.write({ "w/a.mjs": modules["a.mjs"], "w/b.mjs": modules["b.mjs"] });
  const offer = "--problem generic --solver a.mjs --solver b.mjs --param v=1,2 --param w=3 --metric k";
  await worker(wordsOf(`${offer} --result ^s~(\\d) --result ^r~(\\d)`));
  await box.cli(`run b.json --redis ${url} --out remote`);
  const rows = box.csv("remote/results.csv").map(({ solver, verdict, k }) => `${solver} ${verdict} ${k}`);
  expect([...new Set(rows)]).toEqual(["a[v=1] AC 11", "a[v=2] AC 12", "b[w=3] AC "]);
});

test("a project's run on workers is set against its local run, and the other way round", async (context) => {
  const { box, url, worker } = await cluster(context);
  const settings = { paths: ["d"], solvers: [{ cmd: "cat" }], checker: "score:./scorer", maximize: "score" };
  box.write({ ...INSTANCES, "solvepool.json": JSON.stringify(settings) });
  box.write({ scorer: CODE.scorer, "w/scorer": CODE.scorer }, 0o755);
  await worker(wordsOf("--problem generic --cmd cat --checker score:./scorer"));
  await box.cli("run");
  const same = { newBest: 0, firstValues: 0, before: { changes: [{ objective: { conclusion: "tie" } }] } };
  expect((await box.json(`run --redis ${url}`)).past).toMatchObject({ runs: 1, ...same });
  expect((await box.json("run")).past).toMatchObject({ runs: 2, ...same });
});

test("those cases use every flag that says what is to be done", () => {
  const used = CASES.flatMap(([shared, own]) => wordsOf(`--problem ${shared} ${own}`));
  const work = Object.values(OPTIONS).filter(
    ({ help, scope }) => ("run" in help || "bench" in help) && !["invocation", "display"].includes(scope),
  );
  // --repeat takes the place of --time, and workers refuse the others.
  expect(work.map(flagName).filter((flag) => !used.includes(flag))).toEqual([
    "--against",
    "--commits",
    "--keep",
    "--profile",
    "--measure",
    "--time",
    "--slurm",
    "--sbatch",
  ]);
});
