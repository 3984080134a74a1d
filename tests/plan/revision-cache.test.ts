import { mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MIB } from "../../src/core/units.ts";
import { trimCache, useEntry } from "../../src/plan/revisions/cache.ts";
import { Sandbox } from "../support/sandbox.ts";

test("the cache drops half-made copies and the longest unused, but none in use and nothing behind a link", async () => {
  const box = new Sandbox({ "packages/big": Buffer.alloc(4 * MIB, 1) });
  const fill = async (tree: string) => {
    mkdirSync(tree);
    writeFileSync(join(tree, "data"), Buffer.alloc(MIB, 1));
    symlinkSync(box.path("packages"), join(tree, "link"));
  };
  const uses = [];
  for (const [age, name] of ["new", "middle", "old", "used"].entries()) {
    uses.push(await useEntry(box.path(`cache/${name}`), fill));
    utimesSync(box.path(`cache/${name}/ready`), 100 - age, 100 - age);
  }
  await expect(useEntry(box.path("cache/half"), () => Promise.reject(new Error("killed")))).rejects.toThrow("killed");
  for (const use of uses.slice(0, 3)) use.release();
  trimCache(box.path("cache"), 2.5 * MIB);
  expect(readdirSync(box.path("cache")).sort()).toEqual(["middle", "new", "used"]);
  uses[3].release();
  trimCache(box.path("cache"), 1.5 * MIB);
  expect([readdirSync(box.path("cache")), box.has("packages/big")]).toEqual([["new"], true]);
});
