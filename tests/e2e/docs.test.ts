import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, ROOT } from "../support/paths.ts";
import { needs, Sandbox } from "../support/sandbox.ts";

function blocksOf(page: string, language: string): string[] {
  const text = readFileSync(join(ROOT, "docs", page), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`(?:${language})\\n(.*?)^\`\`\``, "gms"))].map(([, code]) => code);
}

/** A project with each source file that the page shows. */
function projectOf(page: string, installed = false): Sandbox {
  const box = new Sandbox(Object.fromEntries(blocksOf(page, "ts|cpp").map((code) => [code.split(/\s/)[1], code])));
  if (!installed) return box;
  mkdirSync(box.path("node_modules"));
  symlinkSync(ROOT, box.path("node_modules/solvepool"));
  return box;
}

test.for([
  ["your-code.md", /All 10 tasks.*All 30 tasks.*All 6 tasks.*No failure found/s],
  ["benchmarking.md", /Against dinic.*30 tasks paired/s],
] as const)("the commands of %s work as they stand", async ([page, output], context) => {
  needs(context, "g++");
  const script = [`solvepool() { "${process.execPath}" "${CLI}" "$@"; }`, ...blocksOf(page, "sh")].join("\n");
  expect(await projectOf(page).spawn(["sh", "-ec", script]).done).toEqual({
    code: 0,
    stdout: expect.stringMatching(output),
    stderr: "",
  });
});

test("the library's example works as it stands", async () => {
  const { stdout } = await projectOf("library.md", true)
    .withSamples()
    .spawn([join(ROOT, "node_modules/.bin/tsx"), "example.mts"], { env: { FORCE_COLOR: "0" } }).done;
  expect(stdout).toMatch(/verdict: 'AC'.*\ntrue 23 reports/);
});
