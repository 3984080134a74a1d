import fc from "fast-check";
import { expect, test } from "vitest";
import { guessInstanceSize } from "../../src/core/instance-size.ts";
import { MIB } from "../../src/core/units.ts";
import { search } from "../../src/engine/search.ts";
import { sampled } from "../support/soak.ts";

sampled("a search by windows finds what one over the whole text does, wherever their edges fall", (share) => {
  const pieces = fc.array(fc.constantFrom("é", "\n", "\r\n", "x", "v=", "12", "345", " "), {
    minLength: 4,
    maxLength: 14,
  });
  const sources = fc.constantFrom("^v=(\\d+)$", "(\\d+)", "é(.)", "v=\\s*(\\d+)");
  const filler = (bytes: number) => "-".repeat(bytes);
  fc.assert(
    fc.property(pieces, fc.nat(12), sources, (middle, shift, source) => {
      const text = filler(MIB - shift) + middle.join("") + filler(70_000);
      const groups = [...text.matchAll(new RegExp(source, "gm"))].map((match) => match[1]);
      const found = ["first", "last"].map((which) => search(Buffer.from(text), { source }, which)?.text);
      expect(found).toEqual([groups[0], groups.at(-1)]);
    }),
    { numRuns: 60 * share },
  );
});

test.each([
  ["c made in 2020\nc\np cnf 7 9\n1 0\n", 7],
  [`${"c 1 2 3\n".repeat(20_000)}p max 12 30\n`, 12],
  ["\ufeffc 5\r\np  edge 4 2\r\n", 4],
  ["NAME : a280\nCOMMENT : 1 drilling problem\nDIMENSION: 280\n", 280],
  ["NAME: 5\nDIMENSION : 51\r\n", 51],
  ["# 2020\n% 3\n// 4\n\n6 8\n", 6],
  ["cities 9\n", 9],
  ["title\n# 2020\n-3\n", -3],
  ["3\np cnf 7 9\n", 3],
  ["c 5", undefined],
  ["c new WCNF\nh -17 2 0\n3 1 0\n", undefined],
  ["h 17 2 0\n", undefined],
  ["5 -1 2 0\nh 1 0\n", undefined],
  ["p wcnf 4 1 9\n9 1 2 0\n", 4],
  ["c a graph\n5 1 0\n", 5],
  ["3 -1 2 0\n5 1 0\n", undefined],
])("the size of an instance is in its header, or its first integer outside a comment (%#)", (text, n) => {
  expect(guessInstanceSize(Buffer.from(text))).toBe(n);
});
