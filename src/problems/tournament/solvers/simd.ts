// The host side of the WebAssembly SIMD kernel in ../kernel: copies the instance in, and reads the outcome.
import { range } from "../../../core/lists.ts";
import { gridStart, NOT_CLEAN, requireCleanSize } from "../../clean-grid.ts";
import { KERNEL_BASE64 } from "../kernel.generated.ts";
import { LARGEST_TABLE, parseSeason, parseTotals } from "../parse.ts";
import { overfullTeams, requirePlausibleTotals } from "../proof.ts";

interface Kernel {
  memory: WebAssembly.Memory;
  /** Lays out memory for n teams, and returns where the text below the n line goes. */
  prepare(n: number, length: number): number;
  solve(): number;
  isStuck(team: number): number;
  SOLVED: WebAssembly.Global;
  MALFORMED: WebAssembly.Global;
}

const binary = Buffer.from(KERNEL_BASE64, "base64");

export function simdIsAvailable(): boolean {
  return typeof WebAssembly === "object" && WebAssembly.validate(binary);
}

function loadKernel(): { kernel: Kernel; solved: number; malformed: number } {
  const kernel = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports as unknown as Kernel;
  return { kernel, solved: kernel.SOLVED.value, malformed: kernel.MALFORMED.value };
}

let loaded: ReturnType<typeof loadKernel> | undefined;
let memory = new Uint8Array(0);

export function solveSimd(input: Uint8Array): Uint8Array {
  const n = requireCleanSize(input, LARGEST_TABLE);
  loaded ??= loadKernel();
  const { kernel, solved, malformed } = loaded;
  // Plausible totals take at most 5 bytes each, so a longer text is judged without growing the memory for it.
  if (input.length > n * (n + 6) + 6) requirePlausibleTotals(parseSeason(input).totals);

  const text = kernel.prepare(n, input.length - gridStart(n));
  // Growing the memory detaches its views.
  if (memory.length === 0) memory = new Uint8Array(kernel.memory.buffer);
  memory.set(input, text - gridStart(n));
  const outcome = kernel.solve();
  if (outcome === solved) return memory.subarray(text, text + n * (n + 1));
  if (outcome === malformed) throw NOT_CLEAN;

  const totals = parseTotals(input, n);
  requirePlausibleTotals(totals);
  throw overfullTeams(input, totals, range(n).filter(kernel.isStuck));
}
