// The host side of the WebAssembly SIMD kernel in ../kernel: copies the instance in, and reads the outcome.
import { reserveWorkspace } from "../../../core/kernel-memory.ts";
import { range } from "../../../core/lists.ts";
import { MIB } from "../../../core/units.ts";
import { gridStart, NOT_CLEAN, requireCleanSize } from "../../clean-grid.ts";
import { loadKernel } from "../../kernels.ts";
import { LARGEST_TABLE, parseSeason, parseTotals } from "../parse.ts";
import { overfullTeams, requirePlausibleTotals } from "../proof.ts";

interface Kernel {
  /** Lays out the workspace for n teams, and returns where the text below the n line goes. */
  prepare(workspace: number, n: number, length: number): number;
  solve(): number;
  isStuck(team: number): number;
  SOLVED: WebAssembly.Global;
  MALFORMED: WebAssembly.Global;
}

/** For the largest table: its text, and four bit rows for each team. */
const WORKSPACE_BYTES = 6 * MIB;

function load(): { kernel: Kernel; workspace: Uint8Array; solved: number; malformed: number } {
  const kernel = loadKernel<Kernel>("tournamentSolver");
  const workspace = reserveWorkspace(WORKSPACE_BYTES);
  return { kernel, workspace, solved: kernel.SOLVED.value, malformed: kernel.MALFORMED.value };
}

let loaded: ReturnType<typeof load> | undefined;
let answer: Uint8Array = new Uint8Array(0);

export function solveSimd(input: Uint8Array): Uint8Array {
  const n = requireCleanSize(input, LARGEST_TABLE);
  loaded ??= load();
  const { kernel, workspace, solved, malformed } = loaded;
  // Plausible totals take at most 5 bytes each, so a longer text, which might not fit, is judged here.
  if (input.length > n * (n + 6) + 6) requirePlausibleTotals(parseSeason(input).totals);

  const text = kernel.prepare(workspace.byteOffset, n, input.length - gridStart(n)) - workspace.byteOffset;
  workspace.set(input, text - gridStart(n));
  const outcome = kernel.solve();
  if (outcome === malformed) throw NOT_CLEAN;
  if (outcome === solved) {
    if (answer.length !== n * (n + 1)) answer = workspace.subarray(text, text + n * (n + 1));
    return answer;
  }
  const totals = parseTotals(input, n);
  requirePlausibleTotals(totals);
  throw overfullTeams(input, totals, range(n).filter(kernel.isStuck));
}
