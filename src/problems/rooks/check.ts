// The checker finds the answer's rooks and tests the properties that define the solution: the given rooks stay, no
// column is used twice, and each added rook is left of the one added before. It never builds the solution. A fast path
// accepts a right answer in clean form, and `judgeRows` takes all others.
import { asBuffer } from "../../core/bytes.ts";
import { KernelWindow } from "../../core/kernel-memory.ts";
import { ACCEPTED, type Cell, type Judgement, wrongAnswer } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";
import { answerLines, gridShapeFault } from "../answer-text.ts";
import { cleanSize, drawGrid, gridRows, gridStart } from "../clean-grid.ts";
import { kernelsAreAvailable, loadKernel } from "../kernels.ts";

const [EMPTY, ROOK] = Buffer.from(".W");
const STRIP_BYTES = 64 * 1024;

interface Kernel {
  begin(n: number): void;
  acceptsRows(given: number, answer: number, n: number, rows: number): number;
}

let loaded: { kernel: Kernel; given: KernelWindow; answer: KernelWindow } | undefined;

/** Whether `output` is the right answer, byte for byte. */
export function kernelAccepts(input: Uint8Array, output: Uint8Array): boolean {
  const n = cleanSize(input);
  const width = n + 1;
  if (output.length !== n * width) return false;
  loaded ??= {
    kernel: loadKernel("rooksChecker"),
    given: new KernelWindow(STRIP_BYTES),
    answer: new KernelWindow(STRIP_BYTES),
  };
  const { kernel, given, answer } = loaded;
  const height = Math.floor(STRIP_BYTES / width);
  kernel.begin(n);
  for (let top = 0; top < n; top += height) {
    const rows = Math.min(height, n - top);
    const start = top * width;
    const end = start + rows * width;
    const instance = given.expose(input, gridStart(n) + start, gridStart(n) + end);
    if (!kernel.acceptsRows(instance, answer.expose(output, start, end), n, rows)) return false;
  }
  return true;
}

let strip = Buffer.alloc(0);

/**
 * The fast path without WebAssembly. It draws the answer's rooks on an empty strip and compares that with the answer,
 * then erases the added rooks and compares it with the instance. A strip is small enough to stay in the processor's
 * cache.
 */
function plainCodeAccepts(input: Buffer, output: Buffer, n: number): boolean {
  const width = n + 1;
  if (output.length !== n * width) return false;
  const height = Math.min(n, Math.ceil(STRIP_BYTES / width));
  if (strip.length !== height * width || strip.indexOf("\n") !== n) {
    strip = Buffer.from(`${".".repeat(n)}\n`.repeat(height), "latin1");
  }
  const start = gridStart(n);
  const used = new Uint8Array(n);
  const squares = new Int32Array(height);
  let lastAdded = n;
  for (let top = 0; top < n; top += height) {
    const rows = Math.min(height, n - top);
    const offset = top * width;
    for (let row = 0; row < rows; row++) {
      const rowStart = offset + row * width;
      const column = output.indexOf(ROOK, rowStart) - rowStart;
      if (column < 0 || column >= n || used[column]++ > 0) return false;
      squares[row] = row * width + column;
    }
    const length = rows * width;
    for (let row = 0; row < rows; row++) strip[squares[row]] = ROOK;
    let matches = strip.compare(output, offset, offset + length, 0, length) === 0;
    for (let row = 0; row < rows; row++) {
      if (input[start + offset + squares[row]] === ROOK) continue;
      strip[squares[row]] = EMPTY;
      matches &&= squares[row] - row * width < lastAdded;
      lastAdded = squares[row] - row * width;
    }
    matches &&= strip.compare(input, start + offset, start + offset + length, 0, length) === 0;
    for (let row = 0; row < rows; row++) strip[squares[row]] = EMPTY;
    if (!matches) return false;
  }
  return true;
}

function judgeRows(given: string[], rows: string[]): Judgement {
  const reject = (reason: string, ...marks: Cell[]): Judgement => wrongAnswer(reason, drawGrid("answer", rows, marks));
  const rowOfColumn = new Map<number, number>();
  const added: Cell[] = [];
  for (const [row, cells] of rows.entries()) {
    const givenColumn = given[row].indexOf("W");
    if (givenColumn >= 0 && cells[givenColumn] !== "W") {
      return reject(`the given rook in row ${row + 1}, column ${givenColumn + 1} is gone`, [row, givenColumn]);
    }
    const rooks = [...cells.matchAll(/W/g)].map((match): Cell => [row, match.index]);
    if (rooks.length !== 1) {
      const marks = rooks.length > 0 ? rooks : [...cells].map((_, column): Cell => [row, column]);
      return reject(`row ${row + 1} has ${counted(rooks.length, "rook")}, needs 1`, ...marks);
    }
    const column = rooks[0][1];
    const above = rowOfColumn.get(column);
    if (above !== undefined) {
      const reason = `the rooks in rows ${above + 1} and ${row + 1} share column ${column + 1}`;
      return reject(reason, [above, column], [row, column]);
    }
    rowOfColumn.set(column, row);
    if (givenColumn < 0) added.push([row, column]);
  }
  const descending = added.map(([, column]) => column).sort((a, b) => b - a);
  const first = added.findIndex(([, column], index) => column !== descending[index]);
  if (first < 0) return ACCEPTED;
  const [row, column] = added[first];
  const move = `its rook is in column ${column + 1}, should be in column ${descending[first] + 1}`;
  const reason = `the board is legal but not the smallest, from row ${row + 1}: ${move}`;
  return reject(reason, [row, column], [row, descending[first]]);
}

export function checkWithoutKernel(input: Uint8Array, output: Uint8Array): Judgement {
  const n = cleanSize(input);
  if (plainCodeAccepts(asBuffer(input), asBuffer(output), n)) return ACCEPTED;
  const rows = answerLines(output, n);
  const misshapen = gridShapeFault(rows, n, ".W");
  return misshapen ? wrongAnswer(misshapen) : judgeRows(gridRows(input), rows);
}

export function checkRooks(input: Uint8Array, output: Uint8Array): Judgement {
  return kernelsAreAvailable() && kernelAccepts(input, output) ? ACCEPTED : checkWithoutKernel(input, output);
}
