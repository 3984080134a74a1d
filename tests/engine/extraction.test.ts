import { expect, test } from "vitest";
import { readOutput } from "../../src/engine/extraction.ts";
import { isGivenUpReference, resultPatternFinding } from "../../src/engine/verdict-rules.ts";

const read = (patterns, text: string) => readOutput(patterns, { answers: [Buffer.from(text)] });

test.each([
  ["", "\ufeffa.b = 1\r\n  a.b: -2.5e-7 ms\r\naxb = 3\nthe a.b = 4\na.bc = 5\n", -2.5e-7, { unit: "ms" }],
  ["", "\x1b[1ma.b\x1b[0m = \x1b[32m12\x1b[0m\n", 12, undefined],
  ["", "A.B = 7\n", 7, undefined],
  ["", "a.b = 1\nA.B = 7\n", 1, undefined],
  ["", "a.b = 0.5\na.b = nan\n", undefined, { quote: "a.b = nan" }],
  ["took ([\\d.]+)", "took 1.5s\n", 1.5, { unit: "s" }],
  ["took (\\d+)", "took 1.5\n", undefined, { quote: "took 1.5" }],
  ["(\\d+) steps", "1,234 steps\n", undefined, { quote: "1,234 steps" }],
  ...["1.2k", "1.2 k", "1 min 30 s", "1,5", "1:23", "0m1.5s"].map((text) => [
    "took ([\\d.]+)",
    `took ${text}`,
    undefined,
    { quote: `took ${text}` },
  ]),
  ["took (\\d+)", "took 2 GB 17\n", 2, { unit: "GB" }],
  ["took (\\d+)", "took 2 s 17.5 per step\n", 2, { unit: "s" }],
  ["conflicts: +(\\d+)", "conflicts:  12 345.6 per second\n", 12, undefined],
  ["(\\d+)$", "3,7,512\n", 512, undefined],
  ["^\\d+,(\\d+)", "1,234,567\n", 234, undefined],
  ["", "a.b = 5\na.b =\n", undefined, { quote: "a.b =" }],
  [["^o (\\d+)", "^cost (\\d+)"], "cost 5\n", 5, undefined],
  [["^o (\\d+)", "^cost (\\d+)"], "o 4\ncost 5\n", 4, undefined],
])("the metric %j in %j", (source, text, value, note) => {
  const { metrics, values } = read({ metrics: { "a.b": source } }, text);
  expect([metrics["a.b"], values["a.b"]]).toEqual([value, note]);
});

test.each([[["^s (\\w+)", "^(SAT\\w+)"]], ["^s (\\w+)|^(SAT\\w+)"]])(
  "a result comes from the expression or the group that matches: %j",
  (result) => {
    expect(["s YES\n", "SATISFIABLE\n"].map((text) => read({ result }, text).result)).toEqual(["YES", "SATISFIABLE"]);
  },
);

test.each(["unknown", "UNKNOWN", "UNSUPPORTED", "timeout"])("%s is no result, nor a reference answer", (word) => {
  expect([resultPatternFinding(word, undefined).verdict, isGivenUpReference(Buffer.from(`${word}\n`))]).toEqual([
    "UNSOLVED",
    true,
  ]);
});
