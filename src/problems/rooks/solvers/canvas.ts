import { DOT, ReusedBuffer } from "../../../core/bytes.ts";
import { clearRows, ROOK } from "../parse.ts";

/** An empty board that is used again and again, so that an answer costs O(n) writes. */
export class Canvas {
  private readonly memory = new ReusedBuffer({ forKernels: true });
  private text: Uint8Array = new Uint8Array(0);
  /** Where the last answer's rooks are. */
  private squares = new Int32Array(0);

  /** The board is valid until the next call. */
  draw(columnOf: Int32Array): Uint8Array {
    const n = columnOf.length;
    if (n !== this.squares.length) {
      this.text = clearRows(this.memory.take(n * (n + 1)), n);
      this.squares = Int32Array.from(columnOf, (_, row) => row * (n + 1));
    }
    const { text, squares } = this;
    for (let row = 0; row < n; row++) {
      const square = row * (n + 1) + columnOf[row];
      text[squares[row]] = DOT;
      text[square] = ROOK;
      squares[row] = square;
    }
    return text;
  }
}
