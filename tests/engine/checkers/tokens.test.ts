import { expect, test } from "vitest";
import { compareTokens, parseKattisFlags } from "../../../src/engine/checkers/tokens.ts";

test.each([
  ["", "Yes  1\n", "YES\n1", "AC"],
  ["", "1 2", "1", "WA"],
  ["", "1", "1 2", "WA"],
  ["", "1.0", "1", "WA"],
  ["", "\ufeff1\r\n", "1\n", "AC"],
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

test("bytes that are no valid text still differ", () => {
  expect(compareTokens(Buffer.from([0x80]), Buffer.from([0x81]), { caseSensitive: true }).verdict).toBe("WA");
});

test("a flag that is unknown or lacks its number is refused", () => {
  expect(() => parseKattisFlags(["loose"])).toThrow("loose");
  expect(() => parseKattisFlags(["float_tolerance"])).toThrow("number");
});
