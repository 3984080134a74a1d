// Compiles once. A target is kept under a digest of every file that the compiler read, and a list of those files is
// kept under a digest of the command, so that the next run can tell without the compiler whether the target holds.

import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt, SolvepoolError, tryTo } from "../core/errors.ts";
import { isFile, isFolder } from "../core/files.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import { writeWhole } from "../journal/output-files.ts";
import { useInCache } from "./cache.ts";
import { digest, digestFile, stampOfFile } from "./fingerprint.ts";

export interface Built {
  target: string;
  read: string[];
}

/** Makes the target, and returns the files that it was made from. */
type Compile = (target: string) => Promise<string[]>;

const EXTENSION = process.platform === "win32" ? ".exe" : "";
const MOST_TRIES = 3;

export const isSystemFile = (path: string): boolean => /^(\/usr\/include|(\/usr)?\/lib\w*)\//.test(path);

/** That of a folder is the names in it. */
function stateOf(path: string): string {
  if (isFile(path)) return isSystemFile(path) ? stampOfFile(path) : digestFile(path);
  return isFolder(path) ? `${attempt(() => readdirSync(path).sort())}` : "";
}

function targetOf(list: string, identity: string, read: string[]): string {
  return useInCache(join(dirname(list), digest(identity, ...read.map(stateOf)) + EXTENSION));
}

function lookUp(list: string, identity: string): Built | undefined {
  const read: string[] = JSON.parse(readFileSync(list, "utf8"));
  const target = targetOf(list, identity, read);
  return existsSync(target) ? { target, read } : undefined;
}

/** Whole or not at all, while another run may be doing the same. */
function publish(made: string, target: string): void {
  const draft = `${target}-${randomUUID()}`;
  try {
    cpSync(made, draft, { recursive: true });
    if (!isFolder(target)) renameSync(draft, target);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

async function build(list: string, identity: string, compile: Compile): Promise<Built> {
  for (let tries = 1; ; tries++) {
    const folder = scratchPath(randomUUID());
    tryTo(`create ${folder}`, () => mkdirSync(folder));
    try {
      const began = Date.now();
      const made = join(folder, `target${EXTENSION}`);
      const read = [...new Set(await compile(made))];
      const target = targetOf(list, identity, read);
      // The compiler may have read such a file before the change. A time yet to come is only another machine's clock.
      const changed = read.find((path) => {
        const changedAt = isFile(path) ? Math.floor(statSync(path).ctimeMs) : 0;
        return changedAt > began && changedAt <= Date.now();
      });
      if (changed && tries === MOST_TRIES) throw new SolvepoolError(`${changed} keeps changing while it is compiled`);
      if (changed) continue;
      tryTo(`write ${target}`, () => publish(made, target));
      writeWhole(list, JSON.stringify(read), randomUUID());
      return { target, read };
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

const underWay = new Map<string, Promise<Built>>();

/** `command` is all that decides which files are read, and `identity` all else that decides the target. */
export async function buildOnce(cache: string, command: string[], identity: string, compile: Compile): Promise<Built> {
  const list = useInCache(join(cache, `${digest(...command)}.json`));
  const key = list + identity;
  const known = attempt(() => lookUp(list, identity)) ?? underWay.get(key);
  if (known) return known;
  const building = build(list, identity, compile).finally(() => underWay.delete(key));
  underWay.set(key, building);
  return building;
}
