// Follows the tutorial as a reader would, and holds the output that the docs show to the real one.
import { match } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GIT_AUTHOR } from "./git.ts";
import { CLI, ROOT } from "./paths.ts";

export function blocksIn(page: string): { language: string; text: string }[] {
  const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms);
  return [...blocks].map(([, language, text]) => ({ language, text }));
}

/** Times, ratios and the like differ from run to run, and with them the widths of columns and the breaks in sentences. */
const lessFigures = (text: string) =>
  text
    .replace(/\n {2}(?=\S)/g, " ")
    .replace(/reports\/\d{4}[\d_-]+/g, "reports/#")
    .replace(/-?[\d.,]+( (µs|ms|s)\b|×|%| repeats| epochs| settings)|(?<=bits(=| +))\d+/g, "#")
    .replace(/, [\d.]+ MB$/gm, "")
    .replace(/ +/g, " ");

/** A line of "…" stands for any others. A busy machine may add warnings. */
function requireShown(shown: string, real: string): void {
  const parts = lessFigures(shown).split(/^…\n/m);
  const pattern = parts.map((part) => part.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("(?:.*\\n)*");
  match(lessFigures(real.replace(/^Warning: .*(busy|starved).*\n( {2}.*\n)*/gm, "")), new RegExp(`^${pattern}$`));
}

/** `source` is what npm installs. Returns how many outputs were held to the real ones. */
export function followTutorial(folder: string, source: string, env = {}): number {
  const options = { cwd: folder, env: { ...process.env, ...GIT_AUTHOR, ...env, SOLVEPOOL: source }, encoding: "utf8" };
  const outputs = new Map<string, string>();
  let [command, held] = ["", 0];
  const hold = (shown: string) => {
    requireShown(shown, outputs.get(command) ?? `the tutorial does not run ${command}`);
    held++;
  };
  for (const { language, text } of blocksIn("docs/tutorial.md")) {
    if (language === "text") hold(text);
    else if (language !== "sh") writeFileSync(join(folder, text.split(/\s/)[1]), text);
    else {
      const { status, stdout, stderr } = spawnSync("sh", ["-ec", text], options);
      if (status !== (/^WA /m.test(stdout) && text.includes(" run ") ? 1 : 0))
        throw new Error(`${text}${stdout}${stderr}`);
      command = text;
      outputs.set(command, stdout);
    }
  }
  // The README shows three of the same commands.
  for (const { language, text } of blocksIn("README.md")) {
    if (language === "sh") command = text;
    if (language === "text") hold(text);
  }
  return held;
}

/** A package named solvepool that runs this checkout, and installs at once. */
export const TOOL = {
  "tool/package.json": '{ "name": "solvepool", "version": "1.0.0", "bin": "run.sh" }',
  "tool/run.sh": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"`,
};
