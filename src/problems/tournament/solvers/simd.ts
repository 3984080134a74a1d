// The default solver, which guesses every result in O(n²) and repairs the guess with a maximum flow. The WebAssembly
// SIMD kernel in ../kernel does that work. This file copies the instance in, and reads the outcome.
import { reserveWorkspace } from "../../../core/kernel-memory.ts";
import { range } from "../../../core/lists.ts";
import { MIB } from "../../../core/units.ts";
import { gridStart, NOT_CLEAN, requireCleanSize } from "../../clean-grid.ts";
import { loadKernel } from "../../kernels.ts";
import { LARGEST_TABLE, parseSeason, parseTotals } from "../parse.ts";
import { proveOverfull, requirePlausibleTotals } from "../proof.ts";

interface Kernel {
  /** Lays out the workspace for n teams, and returns where the text below the n line goes. */
  prepare(workspace: number, n: number, length: number): number;
  isPlausible(): number;
  solve(): number;
  isStuck(team: number): number;
  SOLVED: WebAssembly.Global;
  MALFORMED: WebAssembly.Global;
}

/** The workspace fits the largest table: its text, and four bit rows for each team. */
const WORKSPACE_BYTES = 6 * MIB;

function load(): { kernel: Kernel; workspace: Uint8Array; solved: number; malformed: number } {
  const kernel = loadKernel<Kernel>("tournamentSolver");
  const workspace = reserveWorkspace(WORKSPACE_BYTES);
  return { kernel, workspace, solved: kernel.SOLVED.value, malformed: kernel.MALFORMED.value };
}

let loaded: ReturnType<typeof load> | undefined;
let answer: Uint8Array = new Uint8Array(0);

/** Plausible totals take at most 5 bytes each. A longer text might not fit in the workspace. */
const isTooLong = (input: Uint8Array, n: number): boolean => input.length > n * (n + 6) + 6;

/** Copies the instance into the workspace, and returns the table's offset there. */
function copyIn({ kernel, workspace }: ReturnType<typeof load>, input: Uint8Array, n: number): number {
  const text = kernel.prepare(workspace.byteOffset, n, input.length - gridStart(n)) - workspace.byteOffset;
  workspace.set(input, text - gridStart(n));
  return text;
}

/**
 * Throws exactly when `parseSeason` does, but faster. It calls `parseSeason` only for an instance that the kernel finds
 * implausible or has no room for.
 */
export function requireCleanByKernel(input: Uint8Array): void {
  const n = requireCleanSize(input, LARGEST_TABLE);
  loaded ??= load();
  const fits = !isTooLong(input, n);
  if (fits) copyIn(loaded, input, n);
  if (!fits || !loaded.kernel.isPlausible()) parseSeason(input);
}

export function solveSimd(input: Uint8Array): Uint8Array {
  const n = requireCleanSize(input, LARGEST_TABLE);
  loaded ??= load();
  const { kernel, workspace, solved, malformed } = loaded;
  if (isTooLong(input, n)) requirePlausibleTotals(parseSeason(input).totals);
  const text = copyIn(loaded, input, n);
  const outcome = kernel.solve();
  if (outcome === malformed) throw NOT_CLEAN;
  if (outcome === solved) {
    if (answer.length !== n * (n + 1)) answer = workspace.subarray(text, text + n * (n + 1));
    return answer;
  }
  const totals = parseTotals(input, n);
  requirePlausibleTotals(totals);
  throw proveOverfull(input, totals, range(n).filter(kernel.isStuck));
}
