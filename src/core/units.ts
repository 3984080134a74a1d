// Reads and prints durations and sizes, as they appear in options and messages.
import { SolvepoolError } from "./errors.ts";
import { quoted } from "./words.ts";

const KIB = 1024;
export const MIB = 1024 * KIB;
/** The default of `--input-limit`. It is here so that threads and modules' processes need not load the options. */
export const LARGEST_INPUT_MIB = 256;
export const GIB = 1024 * MIB;

const TIME_UNITS = new Map(Object.entries({ ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 }));
const SIZE_UNITS = new Map(
  Object.entries({ b: 1, k: KIB, kb: KIB, kib: KIB, m: MIB, mb: MIB, mib: MIB, g: GIB, gb: GIB, gib: GIB }),
);

function parseQuantity(text: string, units: Map<string, number>, example: string): number {
  const [, amount, unit] = /^(\d+\.?\d*|\.\d+)\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const value = Number(amount) * (units.get(unit) ?? Number.NaN);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new SolvepoolError(`${quoted(text)} is not a positive amount with a unit, such as ${example}`);
}

/** Returns the duration in milliseconds. */
export function parseDuration(text: string): number {
  return parseQuantity(text, TIME_UNITS, "500ms, 10s or 2min");
}

/** Returns the size in bytes. A MB is 1024 KB, as on contest judges. */
export function parseSize(text: string): number {
  return Math.ceil(parseQuantity(text, SIZE_UNITS, "64KB, 256MB or 2GB"));
}

/** Writes an amount in the largest of the units that loses nothing, so that it is read back the same. */
function inExactUnit(amount: number, units: Record<string, number>): string {
  const all = Object.entries(units);
  const [name, size] = all.findLast(([, size]) => amount % size === 0) ?? all[0];
  return `${amount / size}${name}`;
}

export const exactDuration = (ms: number): string => inExactUnit(ms, { ms: 1, s: 1000, min: 60_000, h: 3_600_000 });

export const exactSize = (bytes: number): string => inExactUnit(bytes, { B: 1, KB: KIB, MB: MIB, GB: GIB });

/** Rounds to three significant digits, but keeps every digit before the decimal point. */
export function threeDigits(value: number): string {
  return String(value >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
}

export function formatDuration(ms: number): string {
  if (ms < 1) return `${threeDigits(ms * 1000)} µs`;
  if (ms < 1000) return `${threeDigits(ms)} ms`;
  return ms < 120_000 ? `${threeDigits(ms / 1000)} s` : `${threeDigits(ms / 60_000)} min`;
}

export function formatSize(bytes: number): string {
  if (bytes < KIB) return `${bytes} B`;
  if (bytes < MIB) return `${threeDigits(bytes / KIB)} KB`;
  return bytes < GIB ? `${threeDigits(bytes / MIB)} MB` : `${threeDigits(bytes / GIB)} GB`;
}
