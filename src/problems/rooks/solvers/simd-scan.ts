// Reads the board with a WebAssembly SIMD kernel, in O(n²), and answers with O(n) writes.
import { KernelWindow } from "../../../core/kernel-memory.ts";
import { gridStart, NOT_CLEAN } from "../../clean-grid.ts";
import { kernelView, loadKernel } from "../../kernels.ts";
import { type Board, cleanBoardSize, STRIP_BYTES } from "../parse.ts";
import { Canvas, completeSmallest } from "./complete.ts";

interface Kernel {
  readRows(text: number, n: number, top: number, bottom: number): number;
  columnsDiffer(n: number): number;
  COLUMN_OF: WebAssembly.Global;
  TAKEN: WebAssembly.Global;
}

const canvas = new Canvas();
let loaded: { kernel: Kernel; window: KernelWindow } | undefined;
let board: Board | undefined;

/** The board's arrays are views of the kernel's memory, and are valid until the next call. */
export function readBoardByKernel(input: Uint8Array): Board {
  const n = cleanBoardSize(input);
  loaded ??= { kernel: loadKernel("rooksSolver"), window: new KernelWindow(STRIP_BYTES) };
  const { kernel, window } = loaded;
  const height = Math.floor(STRIP_BYTES / (n + 1));
  for (let top = 0; top < n; top += height) {
    const bottom = Math.min(top + height, n);
    const text = window.expose(input, gridStart(n) + top * (n + 1), gridStart(n) + bottom * (n + 1));
    if (!kernel.readRows(text, n, top, bottom)) throw NOT_CLEAN;
  }
  if (!kernel.columnsDiffer(n)) throw NOT_CLEAN;
  if (board?.n !== n) {
    board = {
      n,
      columnOf: kernelView(Int32Array, kernel.COLUMN_OF, n),
      taken: kernelView(Uint8Array, kernel.TAKEN, n),
    };
  }
  return board;
}

export function solveSimdScan(input: Uint8Array): Uint8Array {
  return canvas.draw(completeSmallest(readBoardByKernel(input)));
}
