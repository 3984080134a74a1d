import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { takeShard } from "../../src/plan/shard.ts";

test("shards hold each instance once, and share out every folder evenly, wherever the set lies", () => {
  const spread = (sizes: number[]) => Math.max(...sizes) - Math.min(...sizes);
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 3, max: 9 }), { minLength: 2, maxLength: 3 }),
      fc.integer({ min: 1, max: 6 }),
      (sizes, count) => {
        const instances = sizes.flatMap((size, folder) => range(size).map((at) => `${folder}/${at}.in`));
        const cutIn = (cwd: string) =>
          range(count).map((at) =>
            takeShard(
              { shard: `${at + 1}/${count}`, cwd },
              { instances, references: new Map(), root: cwd },
              { instances },
            ),
          );
        const shards = cutIn("/nowhere/a");
        expect(shards.flatMap((shard) => shard.instances).sort()).toEqual(instances);
        for (const folder of ["", ...sizes.keys()])
          expect(
            spread(shards.map((shard) => shard.instances.filter((path) => path.startsWith(`${folder}`)).length)),
          ).toBeLessThanOrEqual(1);
        expect(cutIn("/nowhere/b").map(({ shard }) => shard.names)).toEqual(shards.map(({ shard }) => shard.names));
      },
    ),
    { numRuns: 40 },
  );
});
