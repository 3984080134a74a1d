// The Cholesky factorisation, and the triangular systems that it leads to. A matrix is a list of its rows, and only its
// lower triangle is read. The package ml-matrix takes over five times as long for the same work.

export type Rows = Float64Array[];

export function zeros(rows: number, columns = rows): Rows {
  const cells = new Float64Array(rows * columns);
  return Array.from({ length: rows }, (_, row) => cells.subarray(row * columns, (row + 1) * columns));
}

/** The dot product over the indexes from `first` up to `end`. */
export function dot(a: Float64Array, b: Float64Array, end = a.length, first = 0): number {
  // The processor can work on two independent sums at once.
  let even = 0;
  let odd = 0;
  let at = first;
  for (; at + 1 < end; at += 2) {
    even += a[at] * b[at];
    odd += a[at + 1] * b[at + 1];
  }
  return even + odd + (at < end ? a[at] * b[at] : 0);
}

/** Overwrites a positive definite matrix A with the lower triangular L for which A = L Lᵀ. */
export function factorise(matrix: Rows): Rows {
  for (const [i, row] of matrix.entries()) {
    for (let j = 0; j < i; j++) row[j] = (row[j] - dot(row, matrix[j], j)) / matrix[j][j];
    row[i] = Math.sqrt(Math.max(row[i] - dot(row, row, i), 1e-12));
  }
  return matrix;
}

/** Overwrites b with L⁻¹ b. The entries of b before `first` must be zero. */
export function solveForwards(lower: Rows, b: Float64Array, first = 0): Float64Array {
  for (let i = first; i < b.length; i++) b[i] = (b[i] - dot(lower[i], b, i, first)) / lower[i][i];
  return b;
}

/** Overwrites b with L⁻ᵀ b. */
export function solveBackwards(lower: Rows, b: Float64Array): Float64Array {
  for (let i = b.length - 1; i >= 0; i--) {
    const row = lower[i];
    b[i] /= row[i];
    for (let j = 0, solved = b[i]; j < i; j++) b[j] -= row[j] * solved;
  }
  return b;
}
