import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeRanges, encodeRanges, FileTable } from "../../src/record/file-table.ts";

test("a set of files is the same after it has been written as ranges", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(40)), (numbers) => {
      expect(decodeRanges(encodeRanges(numbers))).toEqual([...new Set(numbers)].sort((a, b) => a - b));
    }),
  );
  expect(decodeRanges(["4-6", undefined, "0,3-5"])).toEqual([0, 3, 4, 5, 6]);
  expect(encodeRanges([7, 0, 2, 1, 9, 10])).toBe("0-2,7,9-10");
});

test("a table is rebuilt from its news, and a file whose news is lost is like no file", () => {
  const [table, whole, damaged] = [new FileTable(), new FileTable(), new FileTable()];
  const next = table.updateReader();
  table.programs.add(table.add("/a", "one"));
  const first = next();
  table.add("/b", "two");
  table.outputs.add(table.add("/c", "three"));
  const second = next();
  for (const update of [first, second]) whole.apply(update);
  damaged.apply(second);
  expect([whole, next()]).toEqual([table, undefined]);
  expect(damaged.inputsIn("0-2").map(([, state]) => state)).toEqual(["lost", "two"]);
});
