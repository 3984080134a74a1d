// Follows a guide as a reader would, and holds the output that it shows to the real one.
//
// A block of code that starts with a comment is the file of that name. An `sh` block is run, and a `text` block after it
// is its output. A `bash` block only shows how a command looks, and is not run.
import { match } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GIT_AUTHOR } from "./git.ts";
import { CLI, ROOT } from "./paths.ts";

/** `page#One#Other` takes only the sections with those headings. */
export function blocksIn(page: string): { language: string; text: string }[] {
  const [file, ...headings] = page.split("#");
  const sections = readFileSync(join(ROOT, file), "utf8").split(/^(?=## )/m);
  const isWanted = (section: string) =>
    headings.length === 0 || headings.some((name) => section.startsWith(`## ${name}\n`));
  const blocks = sections
    .filter(isWanted)
    .join("")
    .matchAll(/^```(\w+)\n(.*?)^```/gms);
  return [...blocks].map(([, language, text]) => ({ language, text }));
}

/** Times, ratios and the like differ from run to run, and with them the widths of columns and the breaks in sentences. */
const lessFigures = (text: string) =>
  text
    .replace(/\n {2}(?=\S)/g, " ")
    .replace(/reports\/\d{4}[\d_-]+|\b[\da-f]{7}\b|\d{4}-\d\d-\d\d \d\d:\d\d/g, "#")
    .replace(/-?[\d.,]+( (µs|ms|s)\b|×|%| repeats| epochs| settings)|(?<=bits(=| +))\d+/g, "#")
    .replace(/, [\d.]+ MB\b/gm, "")
    .replace(/ +/g, " ");

/** A ranking about fills the screen, so whether its column `n` has room depends on the digits of its times. */
const RANKED_SIZES = /(?<=^rank solver solved) n\b|(?<=^ # \S+ #\/#) #–#/gm;

/** Where a search, a random seed or a race decides, any number may differ. */
const lessNumbers = (text: string) =>
  lessFigures(text)
    .replace(/[+-]?\d[\d.,]*(?<![.,])(e\+\d+)?|[+-]#/g, "#")
    .replace(RANKED_SIZES, "");

/**
 * Where few or short tasks are compared, what is sure in one run may not be in the next, and rows change places. Only a
 * parameter that surely matters has an effect, and without one there is no such column.
 */
export const lessConclusions = (text: string) =>
  lessNumbers(text)
    .replace(/ (better|inconclusive|# yes|not shown)$/gm, " #")
    .replace(/ effect(?= matters$)|^Effect is how much .*\n/gm, "")
    .replace(/^(flips|heat) /gm, "# ");

/** A line of "…" stands for any others. A busy machine may add warnings. */
function requireShown(shown: string, real: string, mask: (text: string) => string): void {
  const parts = mask(shown).split(/^…\n/m);
  const pattern = parts.map((part) => part.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("(?:.*\\n)*");
  match(mask(real.replace(/^Warning: .*(busy|starved).*\n( {2}.*\n)*/gm, "")), new RegExp(`^${pattern}$`));
}

/** A command may end with 1 only if it reports a failure, and with 2 only if the page shows its error. */
function expectedStatus(output: string, shown = ""): number {
  if (shown.startsWith("solvepool: ")) return 2;
  return /^((WA|TLE)\b.*\n[\s\S]*^(To look at|Saved as)|Regression: )/m.test(output) ? 1 : 0;
}

/** Runs the page's commands, and returns the output of each. `onShown` gets each output that the page shows. */
export function runGuide(page: string, folder: string, env, onShown): Map<string, string> {
  const options = { cwd: folder, env: { ...process.env, ...GIT_AUTHOR, ...env }, encoding: "utf8" };
  const outputs = new Map<string, string>();
  const blocks = blocksIn(page);
  for (const [at, { language, text }] of blocks.entries()) {
    const file = /^(?:\/\/|#) ([\w.-]+)\n/.exec(text)?.[1];
    if (file) writeFileSync(join(folder, file), text);
    if (language !== "sh") continue;
    const { status, stdout, stderr } = spawnSync("sh", ["-ec", text], options);
    const given = blocks[at + 1]?.language === "text" ? blocks[at + 1].text : undefined;
    const shown = given && (onShown(given, stdout + stderr) ?? given);
    if (status !== expectedStatus(stdout, shown)) throw new Error(`exit code ${status}: ${text}${stdout}${stderr}`);
    outputs.set(text.replace(/^npx /, ""), stdout);
  }
  return outputs;
}

/** Follows a guide, and then holds the README to the outputs of the same commands. Returns how many outputs were held. */
export function followGuide(page: string, folder: string, env = {}, mask = lessNumbers): number {
  let held = 0;
  const hold = (shown: string, real: string) => {
    requireShown(shown, real, mask);
    held++;
  };
  const outputs = runGuide(page, folder, env, hold);
  const blocks = blocksIn("README.md");
  for (const [at, { language, text }] of blocks.entries()) {
    const real = language === "text" && outputs.get(blocks[at - 1].text.replace(/^npx /, ""));
    if (real && README_SOURCES[blocks[at - 1].text.startsWith("npx") ? 0 : 1] === page) hold(text, real);
  }
  return held;
}

/** The README's commands with `npx` are the tutorial's, and the others those of the guide to contests. */
const README_SOURCES = ["docs/tutorial.md", "docs/contests.md"];

/** `source` is what npm installs. The tutorial's counts are the same in every run, so they are held too. */
export const followTutorial = (folder: string, source: string, env = {}): number =>
  followGuide("docs/tutorial.md", folder, { ...env, SOLVEPOOL: source }, lessFigures);

/** A package named solvepool that runs this checkout, and installs at once. */
export const TOOL = {
  "tool/package.json": '{ "name": "solvepool", "version": "1.0.0", "bin": "run.sh" }',
  "tool/run.sh": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"`,
};
