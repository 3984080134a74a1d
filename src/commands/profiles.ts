// `--profile`: merges the samples that the modules' processes have stored into one CPU profile for each variant.

import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { CallTree } from "../analysis/call-tree.ts";
import { attempt, tryTo } from "../core/errors.ts";
import { makeFolder } from "../core/files.ts";
import { PROFILE_PREFIX, type ProfileSamples, type StackFrame } from "../engine/modules/messages.ts";
import { profilePath } from "../engine/task-files.ts";
import { readWholeLines } from "../journal/lines.ts";
import { writeAtomically } from "../journal/output-files.ts";
import type { Profile } from "../record/entries.ts";
import type { RunRecord } from "../record/record.ts";

const FUNCTIONS_NAMED = 10;

function sourceLocation({ url, lineNumber }: StackFrame, cwd: string): string {
  const file = url.startsWith("file:") ? relative(cwd, fileURLToPath(url)) : url;
  return file && lineNumber >= 0 ? `${file}:${lineNumber + 1}` : file;
}

/** Writes each module's profile into the run folder, and returns its costliest functions for the reports. */
export function writeProfiles(runFolder: string, { variants, plan }: RunRecord): Profile[] {
  const modules = variants.filter((spec) => spec.kind === "module");
  const trees = new Map(modules.map(({ label }) => [label, new CallTree()]));
  for (const folder of new Set(modules.map(({ translations }) => translations))) {
    const names = (attempt(() => readdirSync(folder)) ?? []).filter((name) => name.startsWith(PROFILE_PREFIX));
    for (const name of names) {
      for (const [line] of readWholeLines(join(folder, name))) {
        const sampled: ProfileSamples | undefined = attempt(() => JSON.parse(line.toString()));
        if (sampled) trees.get(sampled.label)?.add(sampled);
      }
    }
  }
  return modules.map(({ label: solver, cwd = plan.cwd }) => {
    const tree = trees.get(solver) as CallTree;
    const file = profilePath(solver);
    const path = join(runFolder, file);
    tryTo(`write ${path}`, () => makeFolder(dirname(path)));
    writeAtomically(path, JSON.stringify(tree.asCpuProfile()));
    const functions = tree
      .functions()
      .slice(0, FUNCTIONS_NAMED)
      .map(({ frame, selfUs, totalUs }) => ({
        name: frame.functionName || "(anonymous)",
        place: sourceLocation(frame, cwd),
        selfMs: selfUs / 1000,
        totalMs: totalUs / 1000,
      }));
    return { solver, file, sampledMs: tree.sampledUs / 1000, functions };
  });
}
