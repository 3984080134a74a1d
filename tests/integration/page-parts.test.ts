/** @module-tag integration */
// What the page's one table, one chart and one command must do, on each kind of page.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { madeUp, open, rowsOf } from "../support/pages.ts";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";

const SCORED = "d --problem generic --metric c --minimize c";

const texts = (page: Page, selector: string) => page.locator(selector).allTextContents();

/** The labels of the controls whose text takes more lines than it has words. */
const brokenLabels = (page: Page) =>
  page.locator("label span, [role=status], th, button").evaluateAll((labels) =>
    labels.flatMap((label) => {
      const text = document.createRange();
      text.selectNodeContents(label);
      const lines = new Set([...text.getClientRects()].map(({ bottom }) => Math.round(bottom / 20))).size;
      return !label.firstElementChild && lines > label.textContent.split(/[ -]/).length ? label.textContent : [];
    }),
  );

test("the controls and the address agree after Back, also across a visit to another file", async (context) => {
  const box = new Sandbox(echoTests(20));
  const { out } = await box.run("d --problem generic --cmd", "echo 1");
  const { page } = await open(context, box.path(`${out}/report.html`));
  const view = async () => [new URL(page.url()).search, await page.inputValue("#results input")];
  await page.click('nav a:text-is("Results")');
  await page.fill("#results input", "d/2");
  await page.goBack();
  await expect.poll(view).toEqual(["?results=d%2F2", "d/2"]);
  await page.goto(new URL("run.json", page.url()).href);
  await page.goBack();
  expect([await view(), (await rowsOf(page, "#results")).length]).toEqual([["?results=d%2F2", "d/2"], 2]);
});

test("on a search's page the keyboard reaches each command and each chart's figures, and a tap reads a point", async (context) => {
  const box = new Sandbox(echoTests(10));
  await box.cli([
    ...`tune ${SCORED} --budget 60 --jobs 1 --out o --param a_parameter_with_a_long_name=1..9`.split(" "),
    ...["--param", "idle=x,y", "--cmd", `sh -c 'cat; echo "c = {a_parameter_with_a_long_name}" >&2' {idle}`],
  ]);
  const { page, problems } = await open(context, box.path("o/report.html"), 390);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const copied = [];
  for (const _ of range(200)) {
    await page.keyboard.press("Tab");
    const name = await page.evaluate(
      () => document.activeElement.matches("button, summary") && document.activeElement.textContent,
    );
    if (name === "Copy" || name === "The figures") await page.keyboard.press("Enter");
    if (name === "Copy") {
      await page.waitForSelector('button:text-is("Copied")');
      copied.push(await page.evaluate(() => navigator.clipboard.readText()));
    }
    if (copied.length === 2) break;
  }
  expect([copied, await page.locator("details[open] table").count(), await page.locator(".chart").count()]).toEqual([
    [JSON.parse(box.read("o/best.json")).command, expect.stringMatching(/^solvepool tune d /)],
    3,
    3,
  ]);

  // The best setting has one estimate, and an effect that is not shown has no size.
  const estimates = await texts(page, '[data-heading="estimated c"]:not(th)');
  const [course, trials] = [await rowsOf(page, "#course"), await rowsOf(page, "#trials")];
  expect([course.at(-1)[1], estimates.length]).toEqual([trials[0].at(-1), course.length + trials.length]);
  expect((await rowsOf(page, "#result"))[1].slice(-2)).toEqual(["", "not shown"]);

  await page.locator('#course [aria-label="dot"] > *').first().click({ force: true });
  const readout = page.locator("#course .readout");
  const { x, width } = await readout.boundingBox();
  expect([await readout.textContent(), x >= 0 && x + width <= 390]).toEqual([
    expect.stringMatching(/^tasks spent: \d+ · estimated c: .* · setting: a_parameter_with_a_long_name=1 idle=.$/),
    true,
  ]);
  expect([await brokenLabels(page), problems]).toEqual([[], []]);
});

test("the run's own command runs as it is copied", async (context) => {
  const box = new Sandbox(echoTests(2));
  await box.cli([
    ..."run d --problem generic --out o --label".split(" "),
    "it's $mine",
    "--cmd",
    `sh -c 'cat; : "a b"'`,
  ]);
  const { page } = await open(context, box.path("o/report.html"));
  const again = await box.shell(await page.textContent("#settings pre"));
  expect(again).toMatchObject({ code: 0, stdout: expect.stringMatching(/it's \$mine .*All 2 tasks accepted/s) });
});

test("along commits each has one speed-up, a wrong one is marked, and the marked ones are named on a phone", async (context) => {
  needs(context, "git");
  const box = new Sandbox(echoTests(4));
  const solver = (cost: number, wrongOn = 0) => ({ "s.sh": `sed s/${wrongOn}//; echo c = ${cost} >&2` });
  const first = box.commit(solver(9));
  const commits = range(24).map((k) =>
    box.commit(
      { "s.sh": `${solver(k < 16 ? 9 : 5, k === 6 ? 2 : 0)["s.sh"]} # ${k}` },
      `A long subject ${"that goes on ".repeat(9)}`,
    ),
  );
  await box.cli([
    ...`bench ${SCORED} --repeat 2 --out o --label s --commits ${first}..HEAD --cmd`.split(" "),
    "sh s.sh",
  ]);
  for (const width of [390, 1280]) {
    const { page, problems } = await open(context, box.path("o/report.html"), width);
    const chart = page.locator(".card:has(.chart)", { hasText: "The mean c of s" });
    expect(await chart.locator("svg text").allTextContents()).toEqual(
      expect.arrayContaining([commits[6], commits[16]]),
    );
    expect([await chart.locator('[aria-label="cross"]').count(), await chart.textContent()]).toEqual([
      1,
      expect.stringContaining(`fails some tasks, at ${commits[6]}`),
    ]);
    const overflowing = await page
      .locator("html, .scroll")
      .evaluateAll((all) => all.filter((frame) => frame.scrollWidth > frame.clientWidth).length);
    expect([await texts(page, 'th[data-heading="speed-up"]'), overflowing, problems]).toEqual([["speed-up"], 0, []]);
  }
});

test("a history marks its best run, sorts by the second, names commits and links to each run's page", async (context) => {
  needs(context, "git");
  const box = new Sandbox(echoTests(3));
  const commits = [];
  // The folders' names are not in the order of their times.
  for (const [name, cost] of Object.entries({ "z #1": 3, a: 1, m: 2 })) {
    commits.push(box.commit({ "s.sh": `cat; echo c = ${cost} >&2` }).slice(0, 7));
    await box.cli([...`run ${SCORED} --label s --cmd`.split(" "), "sh s.sh", "--out", `reports/${name}`]);
  }
  await box.cli("history reports --out progress");
  const { page, problems } = await open(context, box.path("progress/history.html"), 390);
  await page.click('th button:text-is("when (UTC)")');
  expect((await rowsOf(page, "#set-1")).map((row) => [row[1], row.at(-1)])).toEqual([
    ["reports/z #1", ""],
    ["reports/a", "best"],
    ["reports/m", ""],
  ]);
  expect(await page.locator(".chart").first().locator("text").allTextContents()).toEqual(
    expect.arrayContaining(commits),
  );
  const links = await page.locator("tbody a").evaluateAll((all) => all.map(({ href }) => href));
  expect(links.map((link) => /<title>(.*?) ·/.exec(readFileSync(new URL(link), "utf8"))[1])).toEqual([
    "z #1",
    "a",
    "m",
  ]);
  expect([await page.locator('[aria-label="ring"]').count(), problems]).toEqual([1, []]);
});

test("a project's page has its note, its change by ranges and its worst tasks, and its history the notes", async (context) => {
  const settings = { paths: ["d"], solvers: [{ cmd: "sh s.sh" }], metrics: { c: true }, minimize: "c", by: "n:2" };
  const box = new Sandbox({ ...echoTests(12), "solvepool.json": JSON.stringify(settings) });
  const note = "<b>two</b> & more";
  for (const [text, cost] of [
    ["one", "100"],
    [note, "n < 7 ? 50 : 100 + n"],
  ])
    await box.write({ "s.sh": `read n; echo $n; echo c = $((${cost})) >&2` }).cli(["run", "-m", text]);
  await box.cli("history");
  const { page, problems } = await open(context, box.path("reports/history.html"), 390);
  expect((await rowsOf(page, "#set-1")).map((row) => [row[2], row.at(-1)])).toEqual([
    [note, "best"],
    ["one", ""],
  ]);
  const run = await open(
    context,
    fileURLToPath(
      await page
        .locator("tbody a")
        .first()
        .evaluate(({ href }) => href),
    ),
  );
  expect([await run.page.title(), problems, run.problems]).toEqual([expect.stringContaining(note), [], []]);
  expect(await run.page.locator("#by-0 .chart svg").count()).toBe(1);
  expect((await rowsOf(run.page, "#by-0")).map((row) => [row[0], row.at(-1)])).toEqual([
    ["1..6", "better"],
    ["7..12", "worse"],
  ]);
  expect((await rowsOf(run.page, "#worst"))[0].slice(0, 5)).toEqual(["d/12.in", "AC", "12", "112", "100"]);
});

test("in a sweep each variant has one colour, and the winner's dot lies on top", async (context) => {
  const box = new Sandbox(echoTests(3));
  // All three with a = 1 have the same score, so their dots cover each other.
  const { out } = await box.run(
    `${SCORED} --param a=2,1 --param b=x,y,z --label s --cmd`,
    "sh -c 'cat; echo c = {a} >&2' {b}",
  );
  const { page } = await open(context, box.path(`${out}/report.html`));
  const colours = (selector: string) =>
    page
      .locator(`${selector} .solver:has(.swatch)`)
      .evaluateAll((all) => all.map((name) => `${name.textContent} ${name.firstChild.style.color}`));
  const inTable = await colours("#solvers");
  expect([inTable.length, new Set(await colours("main"))]).toEqual([6, new Set(inTable)]);
  const fills = await page
    .locator("#parameters-0 .chart")
    .first()
    .locator('[aria-label="dot"] > :not([aria-label])')
    .evaluateAll((dots) => dots.map((dot) => getComputedStyle(dot).fill));
  const tableColours = inTable.map((name) => name.replace(/^\S+ /, ""));
  expect([new Set(fills), fills.at(-1)]).toEqual([new Set(tableColours), tableColours[0]]);
});

test("head to head offers only the measures that both solvers have", async (context) => {
  const box = new Sandbox().withSamples();
  const { out } = await box.run("samples/rooks --solver scan --solver naive --cmd", "cat");
  const { page, problems } = await open(context, box.path(`${out}/report.html`), 390);
  expect([await texts(page, "#duel-0 select[name=measure] option"), await brokenLabels(page), problems]).toEqual([
    ["time"],
    [],
    [],
  ]);
});

test("a large run's table has its extremes, and a new order lays out only a few rows", async (context) => {
  const paths = range(30_000).map((k) => `d/${k}.in`);
  const file = await madeUp(paths, ["a"], (instance) => ({
    ms: { 17123: 0.5, 23456: 99 }[instance] ?? 1 + (instance % 7),
    score: { 12345: 1, 777: 1e6 }[instance] ?? 50 + (instance % 11),
  }));
  const { page } = await open(context, file);
  for (const _ of range(4)) await page.click("#results .more");
  expect(await page.locator("#results tbody tr").count()).toBe(3000);
  const firsts = [];
  for (const heading of ["time", "time", "score", "score"]) {
    await page.click(`#results th button:text-is("${heading}")`);
    firsts.push((await rowsOf(page, "#results"))[0][0]);
  }
  expect([firsts, await page.locator("#results tbody tr").count()]).toEqual([
    ["d/17123.in", "d/23456.in", "d/12345.in", "d/777.in"],
    60,
  ]);
});

test("a table that is wider than the page wraps its rows, and solvers without any value get no chart", async (context) => {
  const box = new Sandbox(echoTests(2));
  const names = range(12).map((k) => `a_long_metric_${k}`);
  const printing = `sh -c 'cat; printf "%s = 1\\n" ${names.join(" ")} >&2'`;
  const { out } = await box.run(
    `d --problem generic --metric ${names.join(" --metric ")} --label m --cmd`,
    printing,
    "--cmd",
    "false",
    "--cmd",
    "sh -c false",
  );
  const { page, problems } = await open(context, box.path(`${out}/report.html`));
  const overflowing = await page
    .locator("html, .scroll")
    .evaluateAll((all) => all.filter((frame) => frame.scrollWidth > frame.clientWidth).length);
  await page.selectOption("#duel-0 select[name=first]", "2");
  expect([
    overflowing,
    await page.locator("#solvers .wrapped").count(),
    await page.locator("#duel-0 .chart").count(),
    problems,
  ]).toEqual([0, 1, 0, []]);
});

test("INVALID and INFEASIBLE look different, and PAR-2 says that it leaves them out", async (context) => {
  const box = new Sandbox({ "d/1.in": "2\n#.\n.#\n3 0\n", "d/2.in": "2\n#.\n.#\n4 0\n", "d/3.in": "2\n#.\n" });
  const { page } = await open(context, box.path(`${(await box.run("d --problem tournament")).out}/report.html`));
  const badges = await page
    .locator("#solvers .badge")
    .evaluateAll((all) => all.map((badge) => [badge.textContent, getComputedStyle(badge).color]));
  expect([badges.map(([text]) => text), badges[0][1] === badges[1][1]]).toEqual([["1 INFEASIBLE", "1 INVALID"], false]);
  expect(await page.textContent("#solvers")).toMatch(/INVALID is a file .*INFEASIBLE is .*PAR-2 leaves such tasks out/);
});
