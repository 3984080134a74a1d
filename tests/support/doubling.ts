// An interactive problem for tests, whose instances say how each side misbehaves. See tests/fixtures/doubling.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./paths.ts";

export const DOUBLING = Object.fromEntries(
  ["interactor.c", "solver.c"].map((name) => [name, readFileSync(join(ROOT, "tests/fixtures/doubling", name), "utf8")]),
);

export const PROTOCOLS = ["kattis", "testlib", "score"];

/** The flags for that solver and interactor. */
export const doubling = (protocol: string) => `--solver solver.c --interactor ${protocol}:interactor.c`;
