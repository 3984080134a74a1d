import { type Cell, LARGEST_PICTURE, type Picture } from "../core/verdict.ts";
import { cleanSize, gridRows } from "./clean-grid.ts";

export function drawGrid(caption: string, rows: string[], marks: Cell[] = []): Picture | undefined {
  return rows.length <= LARGEST_PICTURE ? { caption, rows, marks } : undefined;
}

export function drawInstance(input: Uint8Array): Picture | undefined {
  return cleanSize(input) <= LARGEST_PICTURE ? drawGrid("instance", gridRows(input)) : undefined;
}
