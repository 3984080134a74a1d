// Pages in a real Chromium.
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "playwright-core";
import { onTestFinished, type TestContext } from "vitest";
import { writeReports } from "../../src/commands/reports.ts";
import { madeUpRecord } from "./runs.ts";
import { locate, needs, Sandbox } from "./sandbox.ts";

/** `problems` collects errors, dialogs and requests for anything but the page. */
export async function open(context: TestContext, file: string, width = 1200) {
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
  page.on("request", (request) => !request.url().startsWith(url) && problems.push(request.url()));
  await page.goto(url);
  await page.waitForFunction(() =>
    [...document.querySelectorAll(".chart")].every((chart) => chart.querySelector("svg")),
  );
  return { page, problems };
}

type Task = { verdict?: string; ms?: number; detail?: string; score?: number };

/** The reports of a made-up run, with known times. */
export async function madeUp(paths: string[], solvers: string[], taskOf: (instance: number, solver: number) => Task) {
  const box = new Sandbox({ "out1/.keep": "" });
  const record = madeUpRecord(paths, solvers);
  for (const instance of paths.keys()) {
    for (const variant of solvers.keys()) {
      const { verdict = "AC", ms = 1, detail, score } = taskOf(instance, variant);
      const notes = verdict === "AC" && !score ? undefined : { detail, metrics: score && { score } };
      record.results.put({
        instance,
        variant,
        problem: "generic",
        n: 1 + (instance % 300),
        verdict,
        solveMs: ms,
        notes,
      });
    }
  }
  writeReports(box.path("out1"), record);
  return box.path("out1/report.html");
}

export const rowsOf = (page: Page, section: string) =>
  page
    .locator(`${section} tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
