/** @module-tag integration */
import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { madeUp, open, rowsOf } from "../support/pages.ts";
import { WRONG_SOLVERS } from "../support/paths.ts";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";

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
  expect(await cells('#solvers td[data-heading="mean k"]')).toEqual(
    box.csv(`${out}/ranking.csv`).map(({ mean }) => mean),
  );
  expect(await cells("#metrics tbody tr:last-child td")).toEqual(["s[v=3]", "4", "18", "13", "18", "23"]);
  expect(await cells("#results th")).toEqual(["instance", "solver", "seed", "verdict", "n", "time", "k", "files"]);
  await page.click("#parameters-0 summary");
  await page.waitForSelector("#parameters-0 tbody");
  // The best is 12, so the first has (12/12 + 12/22) / 2, and the second (12/13 + 12/23) / 2.
  expect(await cells("#parameters-0 tbody td:nth-child(-n+3)")).toEqual([
    "s[v=2 <b>]",
    "2 <b>",
    "0.7727",
    "s[v=3]",
    "3",
    "0.7224",
  ]);
  expect(await page.locator('#parameters-0 [aria-label="dot"] > :not([aria-label])').count()).toBe(2);
  expect([await page.evaluate(() => document.documentElement.scrollWidth <= 380), problems]).toEqual([true, []]);
});

test("a search's page has its course, a chart for each parameter, and which of them matter", async (context) => {
  const box = new Sandbox(echoTests(10));
  await box.cli([
    ..."tune d --problem generic --metric c --minimize c --budget 60 --jobs 1 --out o --param k=1..9".split(" "),
    ...["--param", "idle=<b>,<i>", "--cmd", "sh -c 'cat; echo c = {k} >&2' {idle}"],
  ]);
  const { page, problems } = await open(context, box.path("o/report.html"), 380);
  const cells = (selector: string) => page.locator(selector).allTextContents();
  expect(await page.textContent("h1")).toContain("The best setting improves c by 80%");
  expect(await cells("#next pre")).toEqual([JSON.parse(box.read("o/best.json")).command]);
  expect(await cells("#parameters h3")).toEqual(["k", "idle: no effect shown"]);
  expect((await cells("#parameters svg text")).filter((text) => text.startsWith("<"))).toEqual(["<b>", "<i>"]);
  expect(await cells("#course svg text")).toEqual(expect.arrayContaining(["start", "tasks spent"]));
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
  // The speed-up, head to head, time against n, the cactus, the profile, and the two charts by group.
  expect(marks).toEqual([1, 7, 8, 4, 4, 2, 4]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(380);

  const column = (index: number) => page.locator(`#results tbody td:nth-child(${index})`).allTextContents();
  await page.fill("#results input", "simd half");
  for (const order of [
    ["8", "16", "32"],
    ["32", "16", "8"],
  ]) {
    await page.click('#results th button:text-is("n")');
    expect(await column(4)).toEqual(order);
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
  const [wrong, crashed] = await page.locator("#failures article").allTextContents();
  expect([wrong, crashed]).toEqual([
    expect.stringContaining(markup),
    expect.stringContaining("</script><script>alert(2)"),
  ]);
  expect(await page.locator("#failures article").first().locator(".marked").allTextContents()).toEqual(["W", "·"]);
  expect([await page.locator("img").count(), problems]).toEqual([0, []]);
});

test("any two solvers can be set against each other, by any measure, with the keyboard alone", async (context) => {
  const times = [
    [1, 1, 1, 1],
    [8, 2, 0.5, 0],
    [3, 3, 3, 3],
  ];
  const file = await madeUp(["a.in", "b.in", "c.in", "d.in"], ["fast", "mixed", "slow"], (instance, solver) =>
    times[solver][instance] ? { ms: times[solver][instance], score: 10 + solver * instance } : { verdict: "TLE" },
  );
  const { page, problems } = await open(context, file);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("Tab", "Tab", "Tab");
  expect(await page.evaluate(() => document.activeElement?.textContent)).toBe("Head to head");
  await press("Enter", "Tab", "Tab", "ArrowDown");
  expect(await rowsOf(page, "#duel-0")).toEqual([
    ["c.in", "1 ms", "500 µs", "0.5×"],
    ["b.in", "1 ms", "2 ms", "2.00×"],
    ["a.in", "1 ms", "8 ms", "8.00×"],
    ["d.in", "1 ms", "TLE", "only the first"],
  ]);
  expect(await page.textContent("#duel-0")).toContain(
    "fast is faster on 2 of 4 instances, and alone solves 1 more.mixed is faster on 1 of 4 instances.",
  );
  await page.waitForSelector("#duel-0 svg");
  const tops = await page
    .locator('#duel-0 [aria-label="dot"] > *')
    .evaluateAll((dots) => dots.map((dot) => dot.getBoundingClientRect().top));
  expect([tops.length, tops[3] < tops[0], tops[0] < tops[1], tops[1] < tops[2]]).toEqual([4, true, true, true]);

  await press("Tab", "ArrowDown", "Tab", "Tab", "Tab", "Tab", "Enter", "Enter");
  expect((await rowsOf(page, "#duel-0")).map((row) => row.slice(0, 3).join(" "))).toEqual([
    "c.in 10 12",
    "b.in 10 11",
    "a.in 10 10",
    "d.in 10 TLE",
  ]);
  expect([await page.title(), problems]).toEqual([
    expect.stringMatching(/^out1 · fast, mixed and slow on d · solvepool run, \d{4}-/),
    [],
  ]);
});

test("a task links to its instance, its answer and its log, whatever its name", async (context) => {
  const box = new Sandbox({ "d/a #1%?.in": "4", "d/a #1%?.ans": "6", "a.sh": "printf 5; echo why >&2" });
  const { out } = await box.run("d --problem generic", "--cmd", "sh a.sh");
  const { page } = await open(context, box.path(`${out}/report.html`));
  for (const place of ["#failures article", "#results"]) {
    const links = await page.locator(`${place} a`).evaluateAll((all) => all.map((link) => link.href));
    expect(links.map((link) => readFileSync(new URL(link), "utf8"))).toEqual(["4", "5", "why\n"]);
  }
});

test("a large run keeps its slowest task, every verdict, and the one instance on which the order is reversed", async (context) => {
  const file = await madeUp(
    range(20_000).map((k) => `d/${k}-each-software.in`),
    ["a", "b"],
    (instance, solver) => {
      if (solver === 1 && instance >= 19_998) return { verdict: "TLE", detail: "exceeded the time limit of 10 s" };
      if (solver === 1 && instance < 3752) return { verdict: "WA", detail: "x".repeat(900) };
      return { ms: solver === 0 && instance === 12_345 ? 900 : 1 + solver };
    },
  );
  const { page, problems } = await open(context, file);
  expect((await rowsOf(page, "#duel-0"))[0]).toEqual(["d/12345-each-software.in", "900 ms", "2 ms", "0.00222×"]);
  expect(await page.textContent("#duel-0")).toMatch(
    /a is faster on 16,245 of 20,000 instances, and alone solves 3,754 more.*and 18,000 more in results.csv. The 2,000 here/,
  );
  expect(await page.locator("#failures .badge").allTextContents()).toContain("TLE");

  for (const _ of range(2)) await page.click('#results th button:text-is("time")');
  expect((await rowsOf(page, "#results"))[0][0]).toBe("d/12345-each-software.in");
  const verdicts = async () => new Set((await rowsOf(page, "#results")).map((row) => row[2]));
  for (const [text, verdict] of Object.entries({ AC: "AC", wa: "WA", timeout: "TLE" })) {
    await page.fill("#results input", text);
    expect(await verdicts()).toEqual(new Set([verdict]));
  }
  await page.fill("#results input", "");
  await page.selectOption("#results select[name=verdict]", { label: "TLE: time limit exceeded (timeout) (2)" });
  expect(await page.textContent("#results [role=status]")).toMatch(/^2 of 2 rows/);
  await page.selectOption("#results select[name=verdict]", { label: "WA: wrong answer (3,752)" });
  expect([await page.textContent("#results [role=status]"), problems]).toEqual([
    expect.stringContaining("; results.csv also has the "),
    [],
  ]);
});

test("failures that several solvers share get one card, and every kind comes first", async (context) => {
  const files = range(6).flatMap((k) => [
    [`d/a${k}.in`, `2\n#.\n.#\n${k + 4} 0\n`],
    [`d/z${k}.in`, "2\n#.\n"],
    [`d/zz${k}.in`, "2\n#.\n"],
  ]);
  const box = new Sandbox(Object.fromEntries(files));
  const { page } = await open(
    context,
    box.path(`${(await box.run("d --problem tournament --solver all")).out}/report.html`),
  );
  const names = await page.locator("#failures strong").allTextContents();
  expect([new Set(names).size, names.slice(0, 2)]).toEqual([12, ["d/a0.in", "d/z0.in"]]);
  expect(await page.textContent("#failures")).toMatch(/simd, bitset, dinic.*and 6 more in results.csv/s);
});

test.for([390, 1200])(
  "at %i px, long names and many solvers can be told apart, and reversals show",
  async (width, context) => {
    const groupOf = (k: number) =>
      `competition/a-track-with-a-long-name/a-family-whose-name-goes-on-and-on-for-a-long-while-${k}-and-further-still`;
    const paths = range(60).flatMap((k) => [0, 1].map((copy) => `${groupOf(k)}/${"instance_".repeat(8)}${copy}.in`));
    const solvers = range(12).map((k) => `solver-with-a-long-common-name-${k}`);
    const file = await madeUp(paths, solvers, (instance, solver) => ({
      ms: instance >= 116 && solver === 1 ? 0.5 : 2 + solver,
    }));
    const { page, problems } = await open(context, file, width);
    expect(await page.textContent("#groups-0 .blocks > p")).toMatch(/name-1 leads .*name-0 in .*-58-.* and .*-59-/);
    const labels = await page.locator('#groups-0 [aria-label="text"] text').allTextContents();
    expect([new Set(labels).size, labels.slice(-2)]).toEqual([
      21,
      [expect.stringMatching(/[-…]58[-…]/), expect.stringMatching(/[-…]59[-…]/)],
    ]);
    expect(await page.textContent("#groups-0")).toContain("Of 60 groups, the charts show 21.");
    const colours = await page.locator("#solvers .swatch").evaluateAll((all) => all.map(({ style }) => style.color));
    const overflowing = await page
      .locator("html, .scroll")
      .evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).length);
    expect([new Set(colours).size, overflowing, problems]).toEqual([12, 0, []]);
    await page.fill("#groups-0 input", "-37- name-11");
    expect((await rowsOf(page, "#groups-0"))[0].slice(2, 4)).toEqual(["2/2", "13 ms"]);
  },
);

test.for([1, 4, 200])(
  "the page of a million rows of %i solvers stays under 5 MB, and says what it leaves out",
  { tags: "soak" },
  async (count, context) => {
    const paths = range(1_000_000 / count).map((k) => `data/${"long-".repeat(20)}${Math.floor(k / 1000)}/${k}.in`);
    const file = await madeUp(
      paths,
      range(count).map((k) => `solver-${k}`),
      (instance, solver) => {
        const noise = 1 + (((instance + 1) * (solver + 7) * 7919) % 9973);
        return instance % 100 === 0 ? { verdict: "WA", detail: "<".repeat(900) } : { ms: noise / 1000 };
      },
    );
    expect(statSync(file).size).toBeLessThan(5_000_000);
    const { page, problems } = await open(context, file);
    expect([await page.textContent("#results"), problems]).toEqual([
      expect.stringMatching(/and 99\d,\d+ more in results.csv/),
      [],
    ]);
  },
);

test("the page of --commits has a plot and a row for each commit, and history's page its runs", async (context) => {
  needs(context, "git");
  const subject = '</script><img src=x onerror="alert(1)">';
  const box = new Sandbox({ "d/1.in": "1", "d/2.in": "1", "d/3.in": "1" });
  const first = box.commit({ "s.mjs": 'export default () => "k = 4";' });
  box.commit({ "s.mjs": "export default (" });
  box.commit({ "s.mjs": 'export default () => "k = 2";' }, subject);
  const words = "d --problem generic --metric k --minimize k --solver s.mjs";
  await box.cli(`bench ${words} --commits ${first}..HEAD --repeat 2 --out reports/a`);
  const { page, problems } = await open(context, box.path("reports/a/report.html"), 390);
  expect(await page.locator("#commits h3").allTextContents()).toEqual([
    "The speed of s, with 95% intervals",
    "The mean k of s",
    "s at each commit",
  ]);
  expect(await page.locator("#commits .chart").last().locator("[aria-label=dot] > *").count()).toBe(2);
  expect(await page.locator("#commits tbody tr").allTextContents()).toEqual([
    expect.stringContaining(first),
    expect.stringContaining("does not build"),
    expect.stringMatching(/<img src=x.*50% better/),
  ]);
  await box.cli(["run", "--label", subject, ...words.split(" "), "--out", "reports/b"]);
  await box.cli("history reports --out progress");
  const history = await open(context, box.path("progress/history.html"), 390);
  expect(await history.page.locator(".chart svg").count()).toBe(2);
  expect(await history.page.locator("tbody tr").first().textContent()).toContain(subject);
  for (const shown of [page, history.page])
    expect(await shown.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect([problems, history.problems]).toEqual([[], []]);
});
