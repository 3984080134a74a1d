/** @module-tag integration */
// Each kind of page in a real Firefox. Chromium's tests have the details.
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { echoTests, locate, needs, Sandbox } from "../support/sandbox.ts";

const WORK = "d --problem generic --metric k --minimize k";

test("each kind of page draws its charts in Firefox, fits a phone, and keeps its view in the address", async (context) => {
  needs(context, "git", "firefox-esr");
  const box = new Sandbox(echoTests(10));
  const first = box.commit({ "s.sh": "cat; echo k = 4$1 >&2" });
  box.commit({ "s.sh": "cat; echo k = 2$1 >&2" });
  const commands = {
    run: ["run d --problem generic --cmd cat --cmd", "echo 1"],
    sweep: [`run ${WORK} --param v=1,2 --cmd`, "sh s.sh {v}"],
    bench: ["bench d --problem generic --repeat 2 --cmd cat --cmd", "sort"],
    commits: [`bench ${WORK} --repeat 2 --commits ${first}..HEAD --cmd`, "sh s.sh"],
    tune: [`tune ${WORK} --param v=1..9 --budget 40 --cmd`, "sh s.sh {v}"],
  };
  for (const [kind, [words, cmd]] of Object.entries(commands))
    await box.cli([...words.split(" "), cmd, "--out", `reports/${kind}`]);
  await box.cli("history reports --out progress");

  const browser = await launch({
    browser: "firefox",
    executablePath: locate("firefox-esr"),
    userDataDir: box.path("profile"),
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  await page.setViewport({ width: 390, height: 800 });
  const sections = {
    run: "#failures",
    sweep: "#parameters-0",
    bench: "#speedups",
    commits: "#commits",
    tune: "#course",
  };
  const pages = Object.entries(sections).map(([kind, section]) => [`reports/${kind}/report.html`, section]);
  for (const [file, section] of [["progress/history.html", "section"], ...pages.toReversed()]) {
    await page.goto(pathToFileURL(box.path(file)).href);
    await page.waitForFunction(() =>
      [...document.querySelectorAll(".chart")].every((chart) => chart.querySelector("svg")),
    );
    const facts = await page.evaluate(
      (wanted) => [
        Boolean(document.querySelector(wanted) && document.querySelector(".chart path")),
        document.documentElement.scrollWidth <= 390,
      ],
      section,
    );
    expect([file, ...facts]).toEqual([file, true, true]);
  }

  await page.select("#results select[name=verdict]", "WA");
  await page.reload();
  expect([await page.$eval("#results [role=status]", (status) => status.textContent), problems]).toEqual([
    "9 of 9 rows",
    [],
  ]);
});
