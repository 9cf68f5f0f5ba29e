import { createMatrix, type Matrix, range } from '@shm/core';
import { Arena } from './arena.js';
import { defineKernel } from './kernel.js';
import { i32 } from './wasm/scalar.js';
import { f64x2, v128 } from './wasm/simd.js';

/** Panels of these sizes stay in the second-level cache. */
const [DEPTH, A_ROWS, B_ROWS] = [512, 256, 64];

/** Two rows of A against four of B at a time. Rows are `bytes` long; those of C, `B_ROWS` numbers. */
const panelKernel = /* @__PURE__ */ defineKernel((fn, a, aEnd, bStart, bEnd, c, bytes) => {
  const offsets = range(4).map((row) => fn.integer(i32.mul(bytes, row)));
  fn.until(a, aEnd, i32.mul(bytes, 2), () => {
    const [b, out] = [fn.integer(bStart), fn.integer(c)];
    fn.until(b, bEnd, i32.mul(bytes, 4), () => {
      const sums = range(2).map(() => range(4).map(() => fn.vector(f64x2.constant(0))));
      const [left, right] = [fn.integer(a), fn.integer(b)];
      fn.until(left, i32.add(a, bytes), 16, () => {
        const x = [left, i32.add(left, bytes)].map((at) => fn.vector(v128.load(at)));
        for (const j of range(4)) {
          const y = fn.vector(v128.load(j === 0 ? right : i32.add(right, offsets[j])));
          for (const i of range(2)) fn.set(sums[i][j], f64x2.multiplyAdd(x[i], y, sums[i][j]));
        }
        fn.advance(right, 16);
      });
      for (const [i, row] of sums.entries()) {
        for (const j of [0, 2]) {
          const [first, second] = [
            [0, 2],
            [1, 3],
          ].map((lanes) => f64x2.shuffle(row[j], row[j + 1], lanes));
          fn.emit(v128.store(out, 8 * (i * B_ROWS + j), f64x2.add(first, second)));
        }
      }
      fn.advance(out, 32);
    });
    fn.advance(c, 16 * B_ROWS);
  });
});

let panels: { arena: Arena; a: number; b: number; c: number } | undefined;

function pack(
  { data, columns }: Matrix,
  first: number,
  rows: number,
  from: number,
  depth: number,
  stride: number,
  memory: Float64Array,
  at: number,
): void {
  if (stride === columns) {
    memory.set(data.subarray(first * columns, (first + rows) * columns), at);
    return;
  }
  for (let r = 0; r < rows; r++) {
    const start = (first + r) * columns + from;
    memory[at + (r + 1) * stride - 1] = 0;
    memory.set(data.subarray(start, start + depth), at + r * stride);
  }
}

/** `a · bᵀ`: the inner product of every row of `a` with every row of `b`. No entry depends on other rows. */
export function multiplyTransposed(a: Matrix, b: Matrix): Matrix {
  if (!panels) {
    const arena = new Arena('a matrix product');
    const [left, right, c] = [A_ROWS * DEPTH, B_ROWS * DEPTH, A_ROWS * B_ROWS].map((size) =>
      arena.allocate(8 * size),
    );
    panels = { arena, a: left, b: right, c };
  }
  const [memory, run] = [panels.arena.f64, panels.arena.bind(panelKernel)];
  const result = createMatrix(a.rows, b.rows);
  const out = result.data;
  for (let from = 0; from < a.columns; from += DEPTH) {
    const depth = Math.min(DEPTH, a.columns - from);
    const stride = depth + (depth % 2);
    for (let i = 0; i < a.rows; i += A_ROWS) {
      const rows = Math.min(A_ROWS, a.rows - i);
      pack(a, i, rows, from, depth, stride, memory, panels.a / 8);
      for (let j = 0; j < b.rows; j += B_ROWS) {
        const columns = Math.min(B_ROWS, b.rows - j);
        pack(b, j, columns, from, depth, stride, memory, panels.b / 8);
        run(
          panels.a,
          panels.a + 8 * rows * stride,
          panels.b,
          panels.b + 8 * columns * stride,
          panels.c,
          8 * stride,
        );
        for (let r = 0; r < rows; r++) {
          const source = (panels.c >> 3) + r * B_ROWS;
          for (let k = 0, at = (i + r) * b.rows + j; k < columns; k++)
            out[at + k] += memory[source + k];
        }
      }
    }
  }
  return result;
}
