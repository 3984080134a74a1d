/** @module-tag integration */
// LaTeX tables and SVG figures, through a real TeX and a real XML parser.
import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { createFigureWriter } from "../../src/commands/exports.ts";
import { range } from "../../src/core/lists.ts";
import { escapeTex } from "../../src/export/render/tex-escape.ts";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";
import { numbered, viewFor } from "../support/views.ts";

const ASCII = range(95)
  .map((at) => String.fromCharCode(32 + at))
  .join("");
const LABELS = ["[1]*", "\\end{document}%", "a_b^c~#$&", "é中😀\u0007--<>|", "</text><script>&amp;"];

async function compiled(box: Sandbox, name: string) {
  const { code, stdout } = await box.shell(`pdflatex -interaction=nonstopmode -no-shell-escape ${name}.tex`);
  expect([
    code,
    stdout.match(/^(!|Overfull \\hbox).*/gm),
    box.read(`${name}.log`).includes("Missing character"),
  ]).toEqual([0, null, false]);
  return (await box.shell(`pdftotext -layout ${name}.pdf -`)).stdout.split("\f").slice(0, -1);
}

test("the tables compile alone and inside a paper, whatever the labels, and a long one breaks across pages", async (context) => {
  needs(context, "pdflatex", "pdftotext", "xmllint");
  const names = [...range(70).map((at) => `${at % 2}/${at}`), "0/[x]_%", "1/(y)"];
  const box = new Sandbox(Object.fromEntries(names.map((name, at) => [`d/${name}.in`, `${at + 1}\n`])));
  const solvers = LABELS.flatMap((label, at) => ["--label", label, "--cmd", `sed 's/^/k = ${at + 1}/'`]);
  const { out } = await box.run("d --problem generic --metric k --minimize k --size (\\d+) --no-answers", ...solvers);
  const { stdout } = await box.cli(`report ${out} --export t.tex --figures f`);
  const pages = await compiled(box, "t");
  expect(pages.filter((page) => /^ *instance +\[1\]\*/m.test(page)).length).toBeGreaterThan(1);
  expect(pages.join("").normalize()).toMatch(/\\end\{document\}%[\s\S]*é\[U\+4E2D\]\[U\+1F600\]/);
  expect(box.read("t.tex")).toContain(String.raw`0/2.in & \textbf{13} & 23 & 33`);
  const paper = String.raw`\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs,longtable}\begin{document}\input{t} The end.\end{document}`;
  expect((await compiled(box.write({ "paper.tex": paper }), "paper")).join("")).toContain("The end.");

  expect(stdout).toContain("The run has no data for parameters.svg.");
  expect(readdirSync(box.path("f"))).toEqual(["cactus.svg", "profile.svg", "scaling.svg", "scatter.svg"]);
  expect(await box.shell("xmllint --noout f/*")).toMatchObject({ code: 0, stderr: "" });
  const texts = (await box.shell(`xmllint --xpath 'string(/)' f/cactus.svg`)).stdout;
  expect(texts).toContain("</text><script>&amp;");
  // In grey, only the dashes tell the curves apart.
  expect(new Set(box.read("f/profile.svg").match(/stroke-dasharray="[^"]+"/g)).size).toBe(LABELS.length - 1);
  expect(box.read("f/profile.svg")).not.toMatch(/currentColor|var\(|<style/);
});

test("every character that has a command compiles", async (context) => {
  needs(context, "pdflatex", "pdftotext");
  const all = [ASCII, ...range(0x380).map((at) => String.fromCharCode(0xa0 + at)), "–—…’‘≈→"];
  const body = all.map((text) => `${[...text].map(escapeTex).join(" ")}`).join("\n");
  const box = new Sandbox({
    "all.tex": `\\documentclass{article}\\begin{document}\\raggedright ${body}\\end{document}`,
  });
  expect((await compiled(box, "all")).join("")).toContain("[U+0416]");
});

test("compare and history export LaTeX too", async (context) => {
  needs(context, "pdflatex", "pdftotext");
  const box = new Sandbox(echoTests(2));
  const [old, now] = [await box.run("d --problem generic --cmd cat"), await box.run("d --problem generic --cmd cat")];
  await box.cli(`compare ${old.out} ${now.out} --export c.tex`);
  await box.cli(`history ${old.out} ${now.out} --export h.tex`);
  expect([await compiled(box, "c"), await compiled(box, "h")]).toEqual([
    [expect.stringContaining("The new run against the old")],
    [expect.stringContaining("2 runs on 2 instances")],
  ]);
});

test("a search with failed tasks exports LaTeX", async () => {
  const box = new Sandbox(echoTests(10));
  const { code } = await box.cli([
    ..."tune d --problem generic --param k=1..3 --budget 20 --out o --export t.tex --cmd".split(" "),
    "sh -c 'cat; test {k} != 3'",
  ]);
  expect([code, box.csv("o/results.csv").some(({ verdict }) => verdict === "RTE"), box.read("t.tex")]).toEqual([
    0,
    true,
    expect.stringContaining("parameter & "),
  ]);
});

test("a sweep's figure has what the ranking goes by, and the gap", async () => {
  const box = new Sandbox({ "d/1.in": "1", "d/2.in": "2", "best.txt": "1 5\n2 5\n" });
  const { out } = await box.run(
    "d --problem generic --metric k --minimize k --best best.txt --param v=5,6 --cmd",
    "echo k = {v}",
  );
  await box.cli(`report ${out} --figures f`);
  expect(box.read("f/parameters.svg").match(/>(relative|mean \w+)</g)).toEqual([">relative<", ">mean gap<"]);
});

test("a folder for figures that cannot be written is refused", async () => {
  const box = new Sandbox(echoTests(1));
  const { out } = await box.run("d --problem generic --cmd cat");
  const refusal = { code: 2, stdout: "", stderr: expect.stringContaining("cannot write to d/1.in/f") };
  expect(await box.cli(`report ${out} --figures d/1.in/f`)).toMatchObject(refusal);
});

test("the figures of 100,000 tasks stay under 1 MB, and say what they leave out", () => {
  const box = new Sandbox();
  const task = (at, variant) => ({ n: 1 + at, solveMs: 1 + ((at * (7 + variant)) % 997), notes: undefined });
  const view = viewFor(
    numbered(10_000),
    range(10).map((at) => `s${at}`),
    task,
  );
  createFigureWriter(box.root)(view);
  const sizes = readdirSync(box.root).map((name) => statSync(box.path(name)).size);
  expect([sizes.length, Math.max(...sizes) < 1e6]).toEqual([4, true]);
  expect(box.read("cactus.svg")).toContain("only the first 8 solvers of the ranking");
  expect(box.read("scatter.svg")).toContain("2,000 of 10,000 instances");
});
