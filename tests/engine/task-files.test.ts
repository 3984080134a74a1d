import { normalize } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TaskFiles } from "../../src/engine/task-files.ts";

test.each(["answer", "log"])("distinct tasks get distinct %s files, all inside the run folder", (kind) => {
  const name = fc.constantFrom(
    "a",
    "a.in",
    "a.in.out",
    "a.in%2Eout",
    "a.stderr",
    "a%2Estderr",
    "%2E%2E",
    "é".repeat(125),
    `${"é".repeat(125)}x`,
  );
  const paths = fc
    .tuple(fc.constantFrom("/w/data/", "/w/", "/"), fc.array(name, { minLength: 1, maxLength: 2 }))
    .map(([root, names]) => root + names.join("/"));
  const task = fc.tuple(paths, fc.constantFrom("x", "..", "../x", "a b", "a_b", "x@1"), fc.constantFrom(undefined, 1));
  const files = new TaskFiles("/w", { runFolder: "/out", root: "/w/data" });
  fc.assert(
    fc.property(task, task, (first, second) => {
      const [a, b] = [first, second].map(([instance, solver, seed]) =>
        kind === "log"
          ? files.logPath({ instance, solver, seed }, "stderr")
          : files.answerPath({ instance, solver, seed }),
      );
      expect(a === b).toBe(`${first}` === `${second}`);
      expect(b.startsWith(`${a}/`)).toBe(false);
      expect(normalize(a)).toBe(a);
      expect(Math.max(...a.split("/").map((step) => Buffer.byteLength(step)))).toBeLessThanOrEqual(255);
    }),
    { numRuns: 3000 },
  );
});
