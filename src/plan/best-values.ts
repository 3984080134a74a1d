// `--best`: a line for each instance, with its name, any usual separator, and its best known value.

import { resolve } from "node:path";
import { innerName } from "../core/archives.ts";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { DECIMAL_SOURCE, numberIn } from "../core/numbers.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { MIB } from "../core/units.ts";
import { counted, grouped, said } from "../core/words.ts";
import { readContent } from "../engine/sources/file.ts";
import type { BestValues } from "../record/entries.ts";

const LARGEST_LIST = 64 * MIB;
/** Of a line. The rest is text after the value. */
const LONGEST_ENTRY = 1000;

/** A name can hold numbers and blanks too, so each number after a separator is tried. */
const VALUE = new RegExp(String.raw`(?<=[\s:=,;|>]["']?)(${DECIMAL_SOURCE})(?![\w]|\.\d)`, "g");

/** The path and each of its tails, the longest first. */
function tailsOf(path: string): string[] {
  const steps = path.split("/");
  return steps.map((_, first) => steps.slice(first).join("/")).filter(Boolean);
}

function instancesByName(instances: string[], cwd: string): Map<string, number[]> {
  const named = new Map<string, number[]>();
  for (const [instance, path] of instances.entries()) {
    const whole = resolve(cwd, path).replaceAll("\\", "/");
    const forms = new Set([whole, innerName(whole), innerName(whole).replace(/(?<=[^/])\.[^./]*$/, "")]);
    for (const name of [...forms].flatMap(tailsOf)) getOrAdd(named, name, () => []).push(instance);
  }
  return named;
}

function entryOf(line: string, named: Map<string, number[]>): { name: string; value: number } | undefined {
  const entries = [...line.matchAll(VALUE)].flatMap(({ index, 1: text }) => {
    const given = line
      .slice(0, index)
      .replace(/^[\s"'|]+/, "")
      .replace(/(?:[\s:=,;|"']|-?>)+$/, "");
    // A folder that the instances are not in is left out.
    const [name, value] = [tailsOf(given.replaceAll("\\", "/")).find((tail) => named.has(tail)), numberIn(text)];
    return name === undefined || value === undefined ? [] : [{ name, value }];
  });
  return entries.at(-1);
}

export function parseBestValues(
  text: string,
  instances: string[],
  cwd: string,
): { best: BestValues; unclear: string[] } {
  const named = instancesByName(instances, cwd);
  const values = new Map<number, number>();
  const unclear: string[] = [];
  for (const line of text.split(/\r\n?|\n/)) {
    const entry = entryOf(line.slice(0, LONGEST_ENTRY), named);
    const [instance, other] = (entry && named.get(entry.name)) ?? [];
    if (!entry) continue;
    if (other !== undefined) unclear.push(entry.name);
    else values.set(instance, entry.value);
  }
  return { best: [...values], unclear };
}

export function readBestValues(
  path: string,
  instances: string[],
  cwd: string,
): { best: BestValues; warnings: string[] } {
  const content = readContent(resolve(cwd, path), LARGEST_LIST);
  if (!content.bytes) {
    throw new SolvepoolError(
      `${path}: ${(content.size ?? 0) > LARGEST_LIST ? "a list of best values can have 64 MiB" : content.refusal}`,
    );
  }
  const { best, unclear } = parseBestValues(decodeSavedText(content.bytes), instances, cwd);
  const known = new Set(best.map(([instance]) => instance));
  const example = instances.find((_, instance) => !known.has(instance));
  const warnings = said(
    unclear.length > 0 &&
      `${path}: ${counted(unclear.length, "name")} such as ${unclear[0]} would fit several instances; add the folder`,
    example &&
      `${path} has no value for ${grouped(instances.length - known.size)} of ${counted(instances.length, "instance")}, such as ${example}`,
  );
  return { best, warnings };
}
