/** @module-tag integration */
// Finding one's way on the page: its address, its links, and what it does with more than it has room for.
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { madeUp, open, rowsOf } from "../support/pages.ts";
import { echoTests, Sandbox } from "../support/sandbox.ts";

const numbered = (count: number) => range(count).map((k) => `d/${k}.in`);

test("Back and a shared address both show the view that was chosen", async (context) => {
  const box = new Sandbox(echoTests(20));
  const { out } = await box.run("d --problem generic --cmd cat --label one --cmd", "echo 1", "--cmd", "sort");
  const { page, problems } = await open(context, box.path(`${out}/report.html`));
  await page.selectOption("#results select[name=verdict]", "WA");
  await page.selectOption("#results select[name=solver]", "one");
  await page.click('#results th button:text-is("n")');
  await page.click('#results th button:text-is("n")');
  await page.click("#results .more");
  await page.fill("#duel-0 input", "d/1");
  await page.selectOption("#duel-0 select[name=second]", { label: "one" });
  const viewOf = async (own) => [
    await own.locator("select, input").evaluateAll((all) => all.map(({ value }) => value)),
    await rowsOf(own, "#results"),
    await rowsOf(own, "#duel-0"),
  ];
  const chosen = await viewOf(page);
  expect([chosen[1].length, chosen[1][0][0], chosen[2].length]).toEqual([19, "d/20.in", 11]);
  const address = page.url();

  // Chromium would download an answer, since it does not know its extension.
  await page.goto(new URL("run.json", address).href);
  await page.goBack();
  expect(await viewOf(page)).toEqual(chosen);
  await page.goto("about:blank");
  await page.goto(address);
  expect([await viewOf(page), problems.filter((own) => !own.endsWith("run.json"))]).toEqual([chosen, []]);
});

test("a long reason comes first, and all of it is within reach", async (context) => {
  const n = 200;
  const rows = range(n).map((row) =>
    range(n)
      .map((column) => (row === column ? "#" : "."))
      .join(""),
  );
  // All but one team have too few points for their games among themselves.
  const totals = range(n).map((team) => (team < 150 ? 199 : 597));
  const box = new Sandbox({
    "d/1.in": `${n}\n${rows.join("\n")}\n${totals.join(" ")}\n`,
    "e/1.in": "1",
    "long.mjs": 'export default () => { throw new Error("a word ".repeat(143) + "the cause"); };',
  });
  const infeasible = await open(context, box.path(`${(await box.run("d")).out}/report.html`));
  expect(await infeasible.page.textContent("#failures .detail")).toMatch(
    /^\d+ teams must share .* may have only [\d,]+: teams 1, .* and \d+$/,
  );

  const { out } = await box.run("e --problem generic --solver long.mjs");
  const { page } = await open(context, box.path(`${out}/report.html`), 390);
  for (const place of ["#failures", "#results"]) {
    const isWhole = () => page.locator(`${place} .detail`).evaluate((own) => own.scrollHeight <= own.clientHeight);
    expect([await page.textContent(`${place} .detail`), await isWhole()]).toEqual([
      expect.stringContaining("the cause"),
      false,
    ]);
    await page.click(`${place} .unfold`);
    expect(await isWhole()).toBe(true);
  }
});

test("head to head on 30,000 instances has the true widest gaps each way, and says what a search cannot find", async (context) => {
  const ratioOf = (instance: number) => 0.5 + ((instance * 7919) % 30_000) / 20_000;
  const file = await madeUp(numbered(30_000), ["a", "b", "c"], (instance, solver) => ({
    ms: [100, 100 * ratioOf(instance), 900][solver],
  }));
  const { page } = await open(context, file);
  const names = range(30_000)
    .sort((a, b) => ratioOf(a) - ratioOf(b))
    .map((k) => `d/${k}.in`);
  await page.click("#duel-0 .more");
  for (const wanted of [names, names.toReversed()]) {
    const shown = (await rowsOf(page, "#duel-0")).slice(0, 48).map(([name]) => name);
    expect(shown).toEqual(wanted.slice(0, 48));
    await page.click('#duel-0 th button:text-is("ratio")');
  }
  for (const place of ["#results", "#duel-0"]) {
    await page.fill(`${place} input`, "no such name");
    expect(await page.textContent(`${place} [role=status]`)).toMatch(/^0 of 0 rows; results\.csv also has the [\d,]+ /);
  }
});

test("a sweep's chart has the ranking's measure, with its spread and the winner marked", async (context) => {
  // The large instance alone would make k = 2 the best.
  const costs = { "d/1.in": "10 20 30", "d/2.in": "10 15 30", "d/3.in": "10 12 30", "d/4.in": "10000 9000 9500" };
  const box = new Sandbox(costs);
  const { out } = await box.run(
    "d --problem generic --metric c --minimize c --param k=1,2,3 --cmd",
    `awk '{ print "c =", $({k}) }'`,
  );
  const { page } = await open(context, box.path(`${out}/report.html`));
  const boxesOf = (selector) =>
    page
      .locator(`#parameters-0 ${selector}`)
      .evaluateAll((all) => all.map((own) => own.getBoundingClientRect().toJSON()));
  const middles = (boxes) => boxes.map(({ x, y, width, height }) => [x + width / 2, y + height / 2].map(Math.round));
  const [dots, [ring]] = [
    middles(await boxesOf('[aria-label="dot"] > :not([aria-label])')),
    middles(await boxesOf('[aria-label="ring"]')),
  ];
  dots.sort(([a], [b]) => a - b);
  expect([ring, dots[0][1] < dots[1][1], dots[1][1] < dots[2][1]]).toEqual([dots[0], true, true]);
  expect((await boxesOf('[aria-label="rule"] line')).map(({ height }) => height > 1)).toEqual([true, true, true]);
  expect(await page.textContent("#parameters-0")).toContain("Relative is a task's value as a share of the best");
});

test("failures fill the table's room first, and typing in its filter lays out only a few rows", async (context) => {
  const file = await madeUp(numbered(1200), ["a", "b", "c", "d"], (instance, solver) =>
    solver === 3 && instance < 1082 ? { verdict: "WA", detail: "wrong" } : {},
  );
  const { page } = await open(context, file);
  await page.selectOption("#results select[name=verdict]", "WA");
  for (const _ of range(4)) await page.click("#results .more");
  expect(await page.textContent("#results [role=status]")).toMatch(/^1,082 of 1,082 rows/);
  await page.locator("#results input").press("d");
  expect(await page.textContent("#results [role=status]")).toMatch(/^15 of 1,082 rows/);
});

test("the title names the solvers that ran", async (context) => {
  const box = new Sandbox().withSamples();
  const { out } = await box.run("samples/rooks --solver default --solver naive");
  const { page } = await open(context, box.path(`${out}/report.html`));
  expect(await page.title()).toContain("· simd-scan and naive on rooks ·");
});

test("a wrong answer in a benchmark says why it has no file, and has a command that works", async (context) => {
  const box = new Sandbox(echoTests(2));
  await box.cli([..."bench d --problem generic --repeat 1 --out o --cmd cat --cmd".split(" "), "echo 1"]);
  const { page } = await open(context, box.path("o/report.html"));
  expect(await page.textContent("#failures")).toContain("The run kept no answer");
  expect((await box.shell(await page.textContent("#failures pre"))).stdout).toMatch(/WA.*d\/2\.in.*solvepool run/s);
});

test("on a phone, links and buttons are large enough to hit, and a verdict has its solver's name", async (context) => {
  const box = new Sandbox(echoTests(2));
  const { out } = await box.run("d --problem generic --cmd cat --label one --cmd", "echo 0");
  const { page } = await open(context, box.path(`${out}/report.html`), 390);
  const sides = await page
    .locator("a, button, select, input, summary")
    .evaluateAll((all) =>
      all
        .filter(({ offsetParent }) => offsetParent)
        .map(({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight)),
    );
  expect([sides.length > 20, Math.min(...sides)]).toEqual([true, 44]);
  const heading = await page
    .locator("#duel-0 td:has(.badge)")
    .first()
    .evaluate((own) => getComputedStyle(own, "::before").content);
  expect(heading).toContain("one");
});
