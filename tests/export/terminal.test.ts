// What the terminal shows for each kind of question, and how it fits a screen.
import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { section, table } from "../../src/export/document/document.ts";
import { shortLabels } from "../../src/export/document/labels.ts";
import { terminalText } from "../../src/export/render/terminal.ts";
import { runDocument } from "../../src/export/sections/run.ts";
import { CLI } from "../support/paths.ts";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";
import { lowest, numbered, viewFor } from "../support/views.ts";

const linesOf = (screen: string) => screen.trimEnd().split("\n");
const widest = (screen: string) => Math.max(...linesOf(screen).map(({ length }) => length));

/** Its time grows with n, so a run about time would show that. */
const scoredTask = (instance: number, variant: number) => ({
  n: 10 * 2 ** (instance % 4),
  solveMs: 4 ** (instance % 4),
  notes: { metrics: { cost: 1000 + 100 * variant + instance } },
});

test("a scored sweep shows scores and no times, on one screen, and ends with its winner", () => {
  const labels = range(6).map(
    (k) => `anneal[cooling_schedule=geometric,start_temperature=${10 ** k},restarts=4,moves=${k % 2}e6]`,
  );
  const { screen, text } = viewFor(numbered(20), labels, scoredTask, {}, lowest("cost"));
  expect(linesOf(screen)[0]).toMatch(/^rank +solver +solved +mean cost +relative +(best on +)?conclusion$/);
  expect(text).not.toMatch(/PAR-2|median|grows|cooling_schedule| ms +\d/);
  expect(linesOf(screen)[2]).toMatch(/^ +2 +…start_temperature=10…moves=1e6 +20\/20 +1109\.5 /);
  expect([widest(screen) <= 100, linesOf(screen).length <= 24, linesOf(text).at(-1)]).toEqual([
    true,
    true,
    expect.stringMatching(/^…start_temperature=1…moves=0e6 wins over …start_temperature=10…moves=1e6: /),
  ]);
});

test("one solver gets its values, and no rank, virtual best or rival", () => {
  const view = viewFor(numbered(4), ["mine"], scoredTask, {}, lowest("cost"));
  expect(
    linesOf(view.screen)
      .slice(0, 2)
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ["solver", "solved", "mean cost", "min", "median", "max"],
    ["mine", "4/4", "1001.5", "1000", "1001.5", "1003"],
  ]);
  for (const extent of ["summary", "paper", "page"])
    expect(JSON.stringify(runDocument(view, extent))).not.toMatch(/"rank"|Ranking|virtual best|rival|winner/);
  expect(linesOf(view.screen).at(-1)).toBe("mine solves 4 of 4, with a mean cost of 1001.5.");
});

test("a run about time shows its growth, and a failure ends in the conclusion and one command", () => {
  const task = (instance: number) => (instance === 5 ? { verdict: "WA" } : { ...scoredTask(instance, 0), notes: {} });
  const { screen } = viewFor(numbered(12), ["mine"], task);
  expect(screen).toMatch(/time grows as.*\nmine .* n\^2\.00/);
  expect([linesOf(screen).slice(-4), screen.match(/^solvepool /gm).length, linesOf(screen).length <= 24]).toEqual([
    ["11 of 12 tasks accepted in 1 ms, with 1 WA.", "", "To look at the first failure:", "solvepool show o d/5.in"],
    1,
    true,
  ]);
});

test("a speed-up and its interval are on one scale", () => {
  const repeatMs = ({ variant }, epoch: number) => [1, 4.7 * (epoch % 2 ? 2.5 : 0.4), epoch % 2 ? 9 : 0.2][variant];
  const { text } = viewFor(numbered(2), ["a", "b", "c"], () => ({}), { command: "bench" }, {}, { repeatMs });
  expect(text).toMatch(
    /\nb +4\.70× slower +1\.\d+× to 1\d\.\d× slower +slower\nc +0\.745× +0\.0\d+× to \d\.\d+× +inconclusive/,
  );
});

const word = fc.stringMatching(/^[a-c=,[\]/@_ -]{1,90}$/);

test("short labels fit, and stay as distinct as the labels are", () => {
  fc.assert(
    fc.property(
      word,
      fc.array(word, { minLength: 1, maxLength: 12 }),
      fc.integer({ min: 8, max: 60 }),
      (start, ends, width) => {
        const labels = ends.map((end) => start + end);
        const short = shortLabels(labels, width);
        expect([new Set(short).size, short.filter(({ length }) => length > width)]).toEqual([new Set(labels).size, []]);
      },
    ),
    { numRuns: 1000 },
  );
});

test("any table and any sentence fit the screen, and no figure is lost", () => {
  const column = fc.tuple(fc.constantFrom("value", "name", "text", "detail"), word);
  fc.assert(
    fc.property(fc.array(column, { maxLength: 14 }), word, fc.constantFrom(60, 80, 100), (columns, text, width) => {
      const specs = columns.map(([type, cell], index) => [
        `h${index}`,
        type,
        (row) => (type === "value" ? 900 + index : cell + row),
      ]);
      const sections = section("s", "s", table([0, 1], [["solver", "solver", (row) => text + row], ...specs]));
      const long = text.repeat(5);
      const screen = terminalText({ sections, answer: [{ text: long }], context: [], warnings: [long] }, { width });
      const lost = columns.filter(([type], index) => type === "value" && !screen.includes(`${900 + index}`));
      expect([widest(screen) <= width, lost]).toEqual([true, []]);
    }),
    { numRuns: 300 },
  );
});

test("a terminal has verdicts and changes in colour, unless NO_COLOR is set, and a pipe never", async (context) => {
  needs(context, "script");
  const box = new Sandbox(echoTests(2));
  await box.run("d --problem generic --cmd cat --cmd", "echo 1");
  const { stdout: piped } = await box.cli("report out1");
  const onTerminal = async (setting: string) =>
    (
      await box.shell(
        `env -u CI -u NO_COLOR -u FORCE_COLOR TERM=xterm ${setting} script -qec "${process.execPath} ${CLI} report out1" /dev/null`,
      )
    ).stdout;
  const coloured = await onTerminal("");
  for (const [colour, text] of [
    [31, "1 WA"],
    [31, "WA"],
    [32, "best"],
    [31, "3 of 4 tasks accepted"],
  ])
    expect(coloured).toContain(`\u001b[${colour}m${text}`);
  expect(
    [await onTerminal("NO_COLOR=1"), piped].map((text) => [text.includes("\u001b"), text.includes("1 WA")]),
  ).toEqual([
    [false, true],
    [false, true],
  ]);
});

test("a shortened label keeps the sign of a value and the name of a flag", () => {
  const command = (x: string, order: string) =>
    `sh solve.sh --algorithm simulated-annealing --x ${x} --order ${order} --quiet`;
  expect(shortLabels([command("-5", "two-opt"), command("1e-3", "or-opt")], 40)).toEqual([
    "…--x -5 --order two-opt…",
    "…--x 1e-3 --order or-opt…",
  ]);
});

test("a long table keeps its leaders and the solver that failed, which alone has a line about groups", () => {
  const paths = [...numbered(2, "a"), ...numbered(2, "b")];
  const labels = range(30).map((k) => `s${k}`);
  const task = (instance: number, variant: number) =>
    variant === 3 && instance === 0 ? { verdict: "RTE" } : { solveMs: 1 + variant };
  const { screen } = viewFor(paths, labels, task);
  expect([screen.match(/^ +(1 +s0|30 +s3) /gm).length, screen.match(/.* groups.*/g)]).toEqual([
    2,
    ["s3 passed 1 of 2 groups: b; failed: a"],
  ]);
});

test("scores without a direction are shown in place of times, and close scores are told apart", () => {
  const task = (_: number, variant: number) => ({ notes: { metrics: { score: [123456.1, 123456.4][variant] } } });
  const { text } = viewFor(numbered(3), ["a", "b"], task);
  expect(text).toMatch(/^solver +solved +mean score .*\na +3\/3 +123,456\.1 .*\nb +3\/3 +123,456\.4 /);
  expect(text).not.toMatch(/PAR-2|speed|leads|tie/);
});
