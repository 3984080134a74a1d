import { expect, test } from "vitest";
import { parseKattisFlags, resolveTokenRules } from "../../../src/engine/checkers/token-rules.ts";
import { compareTokens } from "../../../src/engine/checkers/tokens.ts";

test.each([
  ["", "Yes  1\n", "YES\n1", "AC"],
  ["", "1 2", "1", "WA"],
  ["", "1", "1 2", "WA"],
  ["", "1.0", "1", "WA"],
  ["", "1\r\n", "\ufeff1\n", "AC"],
  ["", "\ufeff1\n", "1\n", "WA"],
  ["space_change_sensitive", "1", "1\n", "WA"],
  ["", "Å", "å", "WA"],
  ["case_sensitive", "Yes", "YES", "WA"],
  ["space_change_sensitive", "1  2\n", "1 2\n", "WA"],
  ["space_change_sensitive", "A b\n", "a b\n", "AC"],
  ["float_absolute_tolerance 0.1", "1000.5", "1000", "WA"],
  ["float_relative_tolerance 0.1", "1000.5", "1000", "AC"],
  ["float_relative_tolerance 0.1", "0.01", "0", "WA"],
  ["float_tolerance 0.1", "1e-2", "0", "AC"],
  ["float_tolerance 0.1", "0x10", "16", "WA"],
  ["float_tolerance 1e9", "nan", "1", "WA"],
  ["float_tolerance 1e9", "Infinity", "1", "WA"],
])("with flags %j, %j against %j is %s", (flags, output, reference, verdict) => {
  const rules = parseKattisFlags(flags.split(" ").filter(Boolean));
  expect(compareTokens(Buffer.from(output), Buffer.from(reference), rules).verdict).toBe(verdict);
});

test.each([
  [{}, "\ufeff1\r\n", "1\n", ""],
  [{}, "1 2\n", "1\n2", ""],
  [{}, "yes", "YES", 'token 1, on line 1, is "yes", should be "YES"; see --ignore-case'],
  [{}, "1\n0.3333", "1\n0.33333", 'token 2, on line 2, is "0.3333", should be "0.33333"; see --tolerance'],
  [{}, "100001", "100000", 'token 1, on line 1, is "100001", should be "100000"'],
  [{}, `${"a".repeat(50)}b`, `${"a".repeat(50)}c`, 'token 1, on line 1, is …"aaaaaaaab", should be …"aaaaaaaac"'],
  [{ ignoreCase: true }, "yes Å", "YES å", ""],
  [{ tolerance: 1e-6 }, "0.500001 1000000.9 1e-7 -0", "0.5 1e6 0 0.000", ""],
  [{ tolerance: 1e-6 }, "0.5000011", "0.5", 'token 1, on line 1, is "0.5000011", should be "0.5"'],
  [{ tolerance: 1e9 }, "nan", "1", 'token 1, on line 1, is "nan", should be "1"'],
  [{ tolerance: 1 }, "yes", "YES", expect.stringContaining("--ignore-case")],
  [{ tolerance: 0 }, "1.0", "1", ""],
  [{ tolerance: 0 }, "9007199254740993", "9007199254740992", expect.stringContaining("should be")],
  [{ matchLines: true }, "1  2 \r\n3\n\n", "1 2\n3", ""],
  [{ matchLines: true }, "1 2\n", "1\n2\n", 'token 2, "2", is on line 1, should be on line 2'],
  [{ matchLines: true }, "1\n\n2\n", "1\n2\n", 'token 2, "2", is on line 3, should be on line 2'],
])("with %j, %j against %j gives %j", (options, output, reference, detail) => {
  expect(
    compareTokens(Buffer.from(output), Buffer.from(reference), resolveTokenRules(undefined, "", options)),
  ).toMatchObject({
    verdict: detail ? "WA" : "AC",
    detail,
  });
});

test.each([undefined, "ascii", "all"] as const)("bytes that are no valid text still differ, folding %s", (folds) => {
  expect(compareTokens(Buffer.from([0x80]), Buffer.from([0x81]), { folds }).verdict).toBe("WA");
});

test("a flag that is unknown or lacks its number is refused", () => {
  expect(() => parseKattisFlags(["loose"])).toThrow("loose");
  expect(() => parseKattisFlags(["float_tolerance"])).toThrow("number");
});
