// For tests of what runs on each side of a comparison.
import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

export const TEST = { "d/1.in": "1\n" };
export const GENERIC = "d --problem generic --result (\\S+)";

/** What each solver printed, by its label. */
export const said = ({ rows }) => Object.fromEntries(rows.map(({ solver, result }) => [solver, result]));

export function link(box: Sandbox, path: string, target: string) {
  mkdirSync(dirname(box.path(path)), { recursive: true });
  symlinkSync(target, box.path(path));
}

/** Runs a command as `s` against HEAD. `sides` has what the two printed, the revision first, or else the refusal. */
export async function compare(box: Sandbox, cmd: string, more: string[] = [], env: Record<string, string> = {}) {
  const run = await box.runWith(env, `${GENERIC} --label s --against HEAD --cmd`, cmd, ...more);
  return { ...run, sides: run.code === 2 ? run.stderr : [said(run)["s@HEAD"], said(run).s] };
}

/** Every file below the folder but for runs, with its content and its time. Git touches a shared index when it reads one. */
export function snapshotOf(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => !/^out\d|__pycache__/.test(name))
    .map((name) => join(folder, name))
    .filter((path) => lstatSync(path).isFile())
    .map((path) => [path, path.includes("sharedindex") || lstatSync(path).mtimeMs, readFileSync(path, "latin1")]);
}
