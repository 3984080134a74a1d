// Takes out of a count what is no part of the solver: the seeds of hash tables, V8's clocks and threads, and where the
// solver's script happens to lie.

import { randomInt } from "node:crypto";
import { basename, resolve } from "node:path";
import { toText } from "../../core/bytes.ts";
import { isFile } from "../../core/files.ts";
import { findScript } from "../processes/relocate.ts";
import type { Command } from "../protocol.ts";
import { readHead } from "../sources/file.ts";

export const COUNTING_ENV = {
  // These fix the seeds of hash tables, unless the user has.
  PYTHONHASHSEED: process.env.PYTHONHASHSEED ?? "0",
  PERL_HASH_SEED: process.env.PERL_HASH_SEED ?? "0",
  // Go interrupts its threads with signals, on which callgrind fails.
  GODEBUG: `${process.env.GODEBUG ?? ""},asyncpreemptoff=1`,
  // valgrind would download debug symbols, and Node would spend most of its start on reading certificates.
  DEBUGINFOD_URLS: "",
  NODE_EXTRA_CA_CERTS: "",
};

/** With these flags, nothing that V8 does depends on the clock or on another thread. */
export const REPEATABLE_NODE_FLAGS = [
  "--predictable",
  "--single-threaded",
  "--hash-seed=1",
  "--no-incremental-marking",
  "--no-memory-reducer",
  "--min-semi-space-size=16",
  "--max-semi-space-size=16",
];

/** Python spends over 1,000 instructions on each character of its script's path, so slashes pad all paths to this. */
const SCRIPT_PATH_LENGTH = 512;

export function repeatableWords({ words, cwd }: Command): string[] {
  const scripts = toText(readHead(resolve(cwd, words[0]), 2)) === "#!" ? [0, findScript(words)] : [findScript(words)];
  const [program, ...operands] = words.map((word, index) =>
    scripts.includes(index) && isFile(resolve(cwd, word)) ? resolve(cwd, word).padStart(SCRIPT_PATH_LENGTH, "/") : word,
  );
  // Without a seed, --predictable would give Math.random the same one each time.
  const nodeFlags = [...REPEATABLE_NODE_FLAGS, "--heap-growing-percent=100", `--random-seed=${randomInt(1e8, 1e9)}`];
  return [program, ...(basename(program) === "node" ? nodeFlags : []), ...operands];
}
