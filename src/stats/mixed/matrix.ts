// Small dense linear algebra. Square matrices are flat and row-major; nothing here allocates unless it returns an array.

/** The inner product of two vectors. */
export function dot(left: Float64Array, right: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < left.length; i++) sum += left[i]! * right[i]!;
  return sum;
}

/** Adds `factor` times `source` to `target`. */
export function addScaled(target: Float64Array, factor: number, source: Float64Array): void {
  for (let i = 0; i < source.length; i++) target[i]! += factor * source[i]!;
}

/** Overwrites the lower triangle of a positive definite matrix with its Cholesky factor. */
export function cholesky(matrix: Float64Array, size: number): void {
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      let rest = matrix[row * size + column]!;
      for (let i = 0; i < column; i++) rest -= matrix[row * size + i]! * matrix[column * size + i]!;
      matrix[row * size + column] = row === column ? Math.sqrt(rest) : rest / matrix[column * size + column]!;
    }
  }
}

/** Overwrites `vector` with L⁻¹ `vector`. */
export function solveLower(lower: Float64Array, vector: Float64Array): void {
  const size = vector.length;
  for (let row = 0; row < size; row++) {
    let rest = vector[row]!;
    for (let i = 0; i < row; i++) rest -= lower[row * size + i]! * vector[i]!;
    vector[row] = rest / lower[row * size + row]!;
  }
}

/** Overwrites `vector` with L⁻ᵀ `vector`. */
export function solveTransposed(lower: Float64Array, vector: Float64Array): void {
  const size = vector.length;
  for (let row = size - 1; row >= 0; row--) {
    let rest = vector[row]!;
    for (let i = row + 1; i < size; i++) rest -= lower[i * size + row]! * vector[i]!;
    vector[row] = rest / lower[row * size + row]!;
  }
}

/** The eigenvectors of a symmetric matrix, by Jacobi rotations, which destroy it. */
export function eigenvectors(matrix: Float64Array[]): Float64Array[] {
  const vectors = matrix.map((row, at) => row.map((_, column) => (column === at ? 1 : 0)));
  const negligible = 1e-9 * matrix.reduce((trace, row, at) => trace + Math.abs(row[at]!), 0);
  for (let sweep = 0, rotated = true; sweep < 30 && rotated; sweep++) {
    rotated = false;
    for (let i = 0; i < matrix.length; i++) {
      for (let j = 0; j < i; j++) {
        if (!(Math.abs(matrix[i]![j]!) > negligible)) continue;
        rotated = true;
        const angle = Math.atan2(2 * matrix[i]![j]!, matrix[i]![i]! - matrix[j]![j]!) / 2;
        const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
        const rotate = (first: Float64Array, at: number, second: Float64Array, other: number): void => {
          const held = first[at]!;
          first[at] = cosine * held + sine * second[other]!;
          second[other] = cosine * second[other]! - sine * held;
        };
        for (const row of matrix) rotate(row, i, row, j);
        for (let column = 0; column < matrix.length; column++) {
          rotate(matrix[i]!, column, matrix[j]!, column);
          rotate(vectors[i]!, column, vectors[j]!, column);
        }
      }
    }
  }
  return vectors;
}
