import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { readRun } from "../../src/journal/read.ts";
import { RunRecord } from "../../src/journal/record.ts";
import { writeReports } from "../../src/report/write.ts";
import { WRONG_SOLVERS } from "../support/paths.ts";
import { locate, needs, Sandbox } from "../support/sandbox.ts";

/** `problems` collects errors, dialogs and requests for anything but the page. */
async function open(context: TestContext, file: string, width = 1200) {
  needs(context, "chromium");
  const browser = await chromium.launch({
    executablePath: locate("chromium"),
    args: ["--disable-background-networking"],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  const url = pathToFileURL(file).href;
  const problems: string[] = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on("request", (request) => request.url() !== url && problems.push(request.url()));
  await page.goto(url);
  await page.waitForFunction(() =>
    [...document.querySelectorAll(".chart")].every((chart) => chart.querySelector("svg")),
  );
  return { page, problems };
}

test("a sweep's page leads with the ranking, and has its metrics", async (context) => {
  const box = new Sandbox({ "d/1.in": "1", "d/2.in": "2" });
  const { out } = await box.run(
    "d --problem generic --metric k --minimize k --seeds 2 --label s --cmd",
    "echo k = {seed}{v}",
    "--param",
    "v=2 <b>,3",
  );
  const { page, problems } = await open(context, box.path(`${out}/report.html`), 380);
  const cells = (selector: string) => page.locator(selector).allTextContents();
  expect(await page.textContent("h1")).toContain("s[v=2 <b>] leads s[v=3]");
  expect(await cells("main > section:first-of-type tbody td:nth-child(2)")).toEqual([
    "s[v=2 <b>]",
    "s[v=3]",
    "(virtual best)",
  ]);
  expect(await cells("#ranking tbody td:nth-child(6)")).toEqual(box.csv(`${out}/ranking.csv`).map(({ mean }) => mean));
  expect(await cells("#metrics tbody tr:last-child td")).toEqual(["s[v=3]", "4", "18", "13", "18", "23"]);
  expect(await cells("#results th")).toEqual([
    "instance",
    "problem",
    "solver",
    "seed",
    "verdict",
    "n",
    "time",
    "k",
    "detail",
  ]);
  expect([await page.evaluate(() => document.documentElement.scrollWidth <= 380), problems]).toEqual([true, []]);
});

test("a benchmark's page draws its charts, sorts and filters, offline and without errors", async (context) => {
  const box = new Sandbox();
  await box.cli("gen tournament --n 8,16,32 --family open,half --out d");
  await box.cli("bench d --solver dinic --solver simd --repeat 3 --out o");
  const { page, problems } = await open(context, box.path("o/report.html"), 380);
  expect(await page.textContent("h1")).toMatch(/^On tournament, .*simd/);
  const marks = await page
    .locator(".chart svg")
    .evaluateAll((charts) =>
      charts.map((chart) => chart.querySelectorAll('[aria-label="dot"] circle, [aria-label="line"] path').length),
    );
  expect(marks).toEqual([3, 8, 2, 4]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(380);

  const column = (index: number) => page.locator(`#results tbody td:nth-child(${index})`).allTextContents();
  await page.fill("#results input", "simd half");
  for (const order of [
    ["8", "16", "32"],
    ["32", "16", "8"],
  ]) {
    await page.click('#results th button:text-is("n")');
    expect(await column(5)).toEqual(order);
  }
  expect(problems).toEqual([]);
});

test("a failure shows its reason and its cells, and users' text stays text", async (context) => {
  const markup = "<img src=x onerror=alert(1)><!--<script>";
  const box = new Sandbox({
    [`d/${markup}/1.in`]: "3\n...\n.W.\n...\n",
    "loud.mjs": 'export default () => { throw new Error("</script><script>alert(2)</script>"); };',
  });
  await box.cli([
    "run",
    "d",
    "--solver",
    `${WRONG_SOLVERS}/rooks-from-left.mjs`,
    "--solver",
    "loud.mjs",
    "--label",
    markup,
    "--solver",
    "scan",
    "--out",
    "o",
  ]);
  const { page, problems } = await open(context, box.path("o/report.html"));
  const [wrong, crashed] = await page.locator(".failure").allTextContents();
  expect([wrong, crashed]).toEqual([
    expect.stringContaining(markup),
    expect.stringContaining("</script><script>alert(2)"),
  ]);
  expect(await page.locator(".failure").first().locator(".marked").allTextContents()).toEqual(["W", "·"]);
  expect([await page.locator("img").count(), problems]).toEqual([0, []]);
});

test("the page of a million rows stays under 5 MB, and says that it aggregates", async (context) => {
  const box = new Sandbox().withSamples();
  await box.cli("run samples/rooks --no-answers --out o");
  const count = 1_000_000;
  const record = new RunRecord({ ...readRun(box.path("o")).start, instances: count });
  record.apply({
    type: "instances",
    first: 0,
    paths: range(count).map((i) => `data/group-${Math.floor(i / 5000)}/${i}.in`),
  });
  for (let i = 0; i < count; i++) {
    const failed = i % 100 === 0;
    const row = [
      i,
      1,
      "rooks",
      1 + (i % 300),
      9,
      0,
      true,
      failed ? "WA" : "AC",
      1000 + (i % 9973),
      1,
      false,
      failed ? { detail: "<".repeat(900) } : null,
    ];
    record.apply({ type: "results", rows: [row] });
  }
  writeReports(box.path("o"), record);
  expect(statSync(box.path("o/report.html")).size).toBeLessThan(5_000_000);
  const { page, problems } = await open(context, box.path("o/report.html"));
  expect([await page.textContent("#results"), problems]).toEqual([expect.stringContaining("of 1,000,000 results"), []]);
});
