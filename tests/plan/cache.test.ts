import { readdirSync, symlinkSync, utimesSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { MIB } from "../../src/core/units.ts";
import { Sandbox } from "../support/sandbox.ts";

test("builds and copies share one bound: the longest unused go, but none in use and nothing behind a link", async () => {
  // With no hold that another test has left.
  vi.resetModules();
  const { trimCache, useInCache } = await import("../../src/plan/cache.ts");
  const { holdResources } = await import("../../src/plan/resources.ts");
  const box = new Sandbox({ "packages/big": Buffer.alloc(4 * MIB, 1) });
  vi.stubEnv("XDG_CACHE_HOME", box.root);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [cache, letGo] = [box.path("solvepool"), holdResources()];
  const entries = ["new", "revisions/middle", "old", "revisions/older", "used"];
  useInCache(`${cache}/used`);
  for (const [age, entry] of entries.entries()) {
    box.write({ [`solvepool/${entry}/data`]: Buffer.alloc(MIB, 1) });
    symlinkSync(box.path("packages"), `${cache}/${entry}/link`);
    utimesSync(`${cache}/${entry}`, 100 - age, 100 - age);
  }
  const left = () => entries.filter((entry) => box.has(`solvepool/${entry}`));
  trimCache(cache, 2.5 * MIB);
  expect(left()).toEqual(["new", "revisions/middle", "used"]);
  letGo();
  trimCache(cache, 0);
  expect([left(), readdirSync(`${cache}/users`), box.has("packages/big")]).toEqual([[], [], true]);
});
