/** @module-tag integration */
// A resumed run equals a fresh one, whatever was edited, changed or killed before it.
import { cpSync, readdirSync, rmSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { CLI } from "../support/paths.ts";
import { needs, Sandbox } from "../support/sandbox.ts";
import { sampled } from "../support/soak.ts";

/** Variables of these names do not count, so the results from before the kill are there to be reused. */
const KILLING = '[ "$n" = "$SOLVEPOOL_KILL_AT" ] && { sleep 0.04; kill -9 "$SOLVEPOOL_VICTIM"; sleep 5; }';
/** A data file of its own for some instances, a library behind a wrapper, and a variable. */
const OUTSIDE = "c=$((c + $(cat data/$n 2>/dev/null || echo 0) + $(timeout 9 ./linked) + SHIFT))";
const solver = (body: string) => `read n < "$1"; ${KILLING}; read c < "$2"; ${OUTSIDE}; ${body}`;

/** Each file's versions. Null is none. */
const FILES: Record<string, (string | null)[]> = {
  "s.sh": [
    solver("echo $((n + c))"),
    solver('echo "m = 111" >&2; [ $n = 2 ] && { echo half; exit 3; }; echo $((n + c))'),
    solver(
      '[ $n = 1 ] && exit 3; [ $n = 3 ] && echo "m = $n ms" >&2; cat "$(dirname "$1")/3.tim" 2>/dev/null || echo 2',
    ),
  ],
  "s1.cfg": ["0\n", "1\n", null],
  "data/2": [null, "0", "1"],
  "data/3": ["0", "2"],
  "rule.txt": ["7", "3"],
  "libk.so": ["k0.so", "k1.so"],
  "oracle.sh": ["cat", "read n; [ $n != 2 ] && echo $n", "echo 3"],
  "check.sh": ['cmp -s "$2" "$3"', 'echo "points $(cat "$2")" >&2; exit $(cat rule.txt)', "exit 3"],
  "d/1.in": ["1\n", "2\n"],
  "d/1.ans": ["1\n", "2\n", null],
  "d/2.ans": [null, "2\n"],
  "d/3.tim": [null, "3\n", "4\n"],
  "d/4.in": ["4\n", null],
};

const FLAGS = [
  [[], ["--metric", "m"], ["--metric", "m=^(\\d+)$"]],
  [[], ["--oracle", "sh oracle.sh"]],
  [[], ["--checker", "testlib:sh check.sh"]],
  [[], ["--no-answers"]],
  [[], ["--ok-exit", "0,3"]],
  [[], ["--result", "^(\\d+)"]],
  [
    ["--seeds", "1"],
    ["--seeds", "2"],
    ["--seeds", "2..2"],
  ],
];

const version = fc.nat(5);
const change = fc.oneof(
  { weight: 3, arbitrary: fc.record({ file: fc.constantFrom("s.sh", "s.sh", ...Object.keys(FILES)), version }) },
  { weight: 3, arbitrary: fc.record({ flag: fc.nat(FLAGS.length - 1), version }) },
  { weight: 1, arbitrary: fc.record({ shift: fc.constantFrom("", "0", "1") }) },
  { weight: 1, arbitrary: fc.constant({ copy: true }) },
);
const step = fc.record({
  changes: fc.array(change, { minLength: 1, maxLength: 4 }),
  killAt: fc.option(fc.integer({ min: 1, max: 4 }), { freq: 2 }),
});

/** Its rows, and the files of their tasks. */
function outcomeOf(box: Sandbox, out: string, keepsAnswers: boolean) {
  const rows = box
    .csv(`${out}/results.csv`)
    .map(({ solve_ms, check_ms, cpu_ms, peak_kb, ...row }) => (keepsAnswers ? row : { ...row, answer: "" }));
  // Without answers, a resumed run keeps what an earlier one has left of a success.
  const tasks = rows.filter(({ verdict }) => keepsAnswers || !["AC", "UNCHECKED"].includes(verdict));
  const stems = tasks.map(({ seed, instance }) => `s@${seed}/${instance.slice(2)}.`);
  const names = readdirSync(box.path(out), { recursive: true, encoding: "utf8" }).filter(
    (name) =>
      (keepsAnswers || name.startsWith("logs/")) &&
      stems.some((stem) => name.includes(stem)) &&
      statSync(box.path(`${out}/${name}`)).isFile(),
  );
  return { rows, files: Object.fromEntries(names.map((name) => [name, box.read(`${out}/${name}`)])) };
}

const BUILD = `echo 'int k() { return K; }' > k.c; echo 'int k(); int main() { __builtin_printf("%d", k()); }' > main.c
  for k in 0 1; do gcc -shared -fPIC -DK=$k k.c -o k$k.so; done; cp k0.so libk.so; gcc main.c -L. -lk -Wl,-rpath,. -o linked`;

async function holdsAfter(built: Sandbox, steps) {
  const box = new Sandbox({ "d/2.in": "2\n", "d/3.in": "3\n", "s2.cfg": "0\n" });
  const flags = FLAGS.map(([first]) => first);
  const env = { SHIFT: "0" };
  cpSync(built.path("linked"), box.path("linked"));
  const apply = ({ file, flag, copy, shift, version }) => {
    if (shift !== undefined) env.SHIFT = shift;
    if (flag !== undefined) flags[flag] = FLAGS[flag][version % FLAGS[flag].length];
    const text = FILES[file]?.[version % FILES[file].length];
    if (text === null) rmSync(box.path(file), { force: true });
    else if (file === "libk.so") cpSync(built.path(text), box.path(file));
    else if (text) box.write({ [file]: text });
    if (!copy) return;
    cpSync(box.path("d"), box.path("copy"), { recursive: true });
    cpSync(box.path("copy"), box.path("d"), { recursive: true });
    rmSync(box.path("copy"), { recursive: true });
  };
  const words = (out: string) => [
    ..."run d --problem generic --jobs 1 --resume --label s --cmd".split(" "),
    "sh s.sh {} s{seed}.cfg",
    ...flags.flat(),
    "--out",
    out,
  ];
  for (const file in FILES) apply({ file, version: 0 });
  for (const [at, { changes, killAt }] of steps.entries()) {
    changes.forEach(apply);
    if (killAt !== null && at + 1 < steps.length) {
      await box.spawn(["sh", "-c", 'SOLVEPOOL_VICTIM=$$ exec "$@"', "sh", process.execPath, CLI, ...words("o")], {
        env: { ...env, SOLVEPOOL_KILL_AT: `${killAt}` },
      }).done;
      continue;
    }
    const resumed = await box.cli(words("o"), { env });
    if (at === 0) continue;
    const fresh = await box.cli(words(`fresh${at}`), { env });
    expect([resumed.code, resumed.stderr]).toEqual([fresh.code, ""]);
    const keepsAnswers = !flags.flat().includes("--no-answers");
    expect(outcomeOf(box, "o", keepsAnswers)).toEqual(outcomeOf(box, `fresh${at}`, keepsAnswers));
  }
}

const edit = (file: string, version: number) => ({ file, version });
const next = (changes, killAt = null) => ({ changes, killAt });

/** Each once left a result that a fresh run does not give. */
const EXAMPLES = [
  [next([]), next([edit("s1.cfg", 1)])],
  [next([]), next([edit("data/2", 2)]), next([edit("libk.so", 1)]), next([{ shift: "1" }])],
  [next([edit("s.sh", 1)], 4), next([edit("s.sh", 0)]), next([{ flag: 0, version: 1 }])],
  [next([edit("s.sh", 1)]), next([edit("s.sh", 0)], 4), next([edit("s.sh", 1)])],
  [next([edit("s.sh", 1), { flag: 1, version: 1 }]), next([edit("oracle.sh", 1)])],
  [next([edit("s.sh", 2), { flag: 3, version: 1 }]), next([{ flag: 3, version: 0 }])],
];

sampled("a resumed run equals a fresh one, logs and answers included", async (share, context) => {
  needs(context, "gcc");
  const built = new Sandbox();
  expect((await built.shell(BUILD)).stderr).toBe("");
  const { numRuns } = fc.readConfigureGlobal();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 6 }), (steps) => holdsAfter(built, steps)),
    {
      examples: EXAMPLES.map((steps) => [steps]),
      numRuns: EXAMPLES.length + Math.ceil((share * share * numRuns) / 4),
    },
  );
});
