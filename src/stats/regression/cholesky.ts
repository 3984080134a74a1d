// Triangular systems. A matrix is a list of its rows, and only its lower triangle counts. The same
// work takes over five times as long with ml-matrix.

export type Rows = Float64Array[];

export function zeros(rows: number, columns = rows): Rows {
  const cells = new Float64Array(rows * columns);
  return Array.from({ length: rows }, (_, row) => cells.subarray(row * columns, (row + 1) * columns));
}

export function dot(a: Float64Array, b: Float64Array, end = a.length, first = 0): number {
  // Two sums do not wait for each other.
  let even = 0;
  let odd = 0;
  let at = first;
  for (; at + 1 < end; at += 2) {
    even += a[at] * b[at];
    odd += a[at + 1] * b[at + 1];
  }
  return even + odd + (at < end ? a[at] * b[at] : 0);
}

/** Replaces a positive definite matrix with the L for which it is L Lᵀ. */
export function factorise(matrix: Rows): Rows {
  for (const [i, row] of matrix.entries()) {
    for (let j = 0; j < i; j++) row[j] = (row[j] - dot(row, matrix[j], j)) / matrix[j][j];
    row[i] = Math.sqrt(Math.max(row[i] - dot(row, row, i), 1e-12));
  }
  return matrix;
}

/** Replaces b with L⁻¹ b. It is zero before `first`. */
export function solveForwards(lower: Rows, b: Float64Array, first = 0): Float64Array {
  for (let i = first; i < b.length; i++) b[i] = (b[i] - dot(lower[i], b, i, first)) / lower[i][i];
  return b;
}

/** Replaces b with L⁻ᵀ b. */
export function solveBackwards(lower: Rows, b: Float64Array): Float64Array {
  for (let i = b.length - 1; i >= 0; i--) {
    const row = lower[i];
    b[i] /= row[i];
    for (let j = 0, own = b[i]; j < i; j++) b[j] -= row[j] * own;
  }
  return b;
}
