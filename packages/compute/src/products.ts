import { createMatrix, type Matrix, range } from '@shm/core';
import { Arena } from './arena.js';
import { defineKernel } from './kernel.js';
import { i32 } from './wasm/scalar.js';
import { f64x2, v128 } from './wasm/simd.js';

/** Panels of these sizes stay in the second-level cache. Short rows make room for more of B's. */
const [DEPTH, A_ROWS, B_NUMBERS, MOST_B_ROWS] = [512, 256, 2 ** 15, 256];

/** Two rows of A against four of B at a time. Rows are `bytes` long, and those of C `cBytes`. */
const panelKernel = /* @__PURE__ */ defineKernel((fn, a, aEnd, bStart, bEnd, c, bytes, cBytes) => {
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
          fn.emit(
            v128.store(i === 0 ? out : i32.add(out, cBytes), 8 * j, f64x2.add(first, second)),
          );
        }
      }
      fn.advance(out, 32);
    });
    fn.advance(c, i32.mul(cBytes, 2));
  });
});

/** The vectors of a matrix: its rows, or its columns. */
interface Vectors {
  readonly data: Float64Array;
  readonly count: number;
  readonly length: number;
  readonly byColumn: boolean;
}

const rowsIn = ({ data, rows, columns }: Matrix): Vectors => ({
  data,
  count: rows,
  length: columns,
  byColumn: false,
});
const columnsIn = ({ data, rows, columns }: Matrix): Vectors => ({
  data,
  count: columns,
  length: rows,
  byColumn: true,
});

/** Where the panels after A's lie, in numbers. Each has room for the rows that the kernel reads past its end. */
const B_PANEL = (A_ROWS + 4) * DEPTH;
const C_PANEL = B_PANEL + B_NUMBERS + 4 * DEPTH;
const BYTES = 8 * (C_PANEL + A_ROWS * MOST_B_ROWS);

let arena: Arena | undefined;

/** Copies `depth` numbers, from `from` on, of `taken` vectors, and pads each to an even length. */
function pack(
  { data, count, length, byColumn }: Vectors,
  first: number,
  taken: number,
  from: number,
  depth: number,
  panel: Float64Array,
): void {
  const stride = depth + (depth % 2);
  if (!byColumn && stride === length && depth === length) {
    panel.set(data.subarray(first * length, (first + taken) * length));
    return;
  }
  const [across, along] = byColumn ? [1, count] : [length, 1];
  for (let v = 0; v < taken; v++) {
    const start = (first + v) * across + from * along;
    panel[(v + 1) * stride - 1] = 0;
    if (!byColumn && depth >= 48) panel.set(data.subarray(start, start + depth), v * stride);
    else for (let k = 0, to = v * stride; k < depth; k++) panel[to + k] = data[start + k * along];
  }
}

/** Writes or adds a block of `rows` by `columns`, whose rows are `stride` apart, at `at` in the result. */
function unpack(
  block: Float64Array,
  stride: number,
  rows: number,
  columns: number,
  { data, columns: width }: Matrix,
  at: number,
  add: boolean,
): void {
  if (!add && stride === width && columns === width) {
    data.set(block.subarray(0, rows * width), at);
    return;
  }
  for (let r = 0, from = 0, to = at; r < rows; r++, from += stride, to += width) {
    if (!add && columns >= 48) data.set(block.subarray(from, from + columns), to);
    else for (let k = 0; k < columns; k++) data[to + k] += block[from + k];
  }
}

/** Every vector of `a` against every one of `b`. Without `b`, half of the symmetric result is mirrored. */
function innerProducts(a: Vectors, b?: Vectors): Matrix {
  if (!arena) {
    arena = new Arena('a matrix product', BYTES);
    arena.allocate(BYTES);
  }
  const [memory, run] = [arena.f64, arena.bind(panelKernel)];
  const [right, block] = [memory.subarray(B_PANEL), memory.subarray(C_PANEL)];
  const { count } = b ?? a;
  const result = createMatrix(a.count, count);
  for (let from = 0; from < a.length; from += DEPTH) {
    const depth = Math.min(DEPTH, a.length - from);
    const bytes = 8 * (depth + (depth % 2));
    const most = b ? Math.min(4 * Math.floor((2 * B_NUMBERS) / bytes), MOST_B_ROWS) : 32;
    for (let i = 0; i < a.count; i += A_ROWS) {
      const taken = Math.min(A_ROWS, a.count - i);
      pack(a, i, taken, from, depth, memory);
      for (let j = b ? 0 : i; j < count; j += most) {
        const columns = Math.min(most, count - j);
        const isPacked = !b && j < i + taken;
        if (!isPacked && (i === 0 || count > most)) pack(b ?? a, j, columns, from, depth, right);
        const start = isPacked ? (j - i) * bytes : 8 * B_PANEL;
        const rows = isPacked ? j - i + columns : taken;
        const stride = 4 * Math.ceil(columns / 4);
        run(0, rows * bytes, start, start + columns * bytes, 8 * C_PANEL, bytes, 8 * stride);
        unpack(block, stride, rows, columns, result, i * count + j, from > 0);
      }
    }
  }
  if (!b)
    for (let i = 0; i < count; i++)
      for (let j = 0; j < i; j++) result.data[i * count + j] = result.data[j * count + i];
  return result;
}

/**
 * `a · bᵀ`: the inner product of every row of `a` with every row of `b`, which must be as long.
 * No entry depends on other rows.
 *
 * @example
 * multiplyTransposed(toMatrix([[1, 2]]), toMatrix([[3, 4], [5, 6]])).data; // Float64Array [11, 17]
 */
export const multiplyTransposed = (a: Matrix, b: Matrix): Matrix =>
  innerProducts(rowsIn(a), a === b ? undefined : rowsIn(b));

/**
 * `a · b`, where `b` has a row for each column of `a`.
 *
 * @example
 * multiply(toMatrix([[1, 2]]), toMatrix([[3, 4], [5, 6]])).data; // Float64Array [13, 16]
 */
export const multiply = (a: Matrix, b: Matrix): Matrix => innerProducts(rowsIn(a), columnsIn(b));

/**
 * `aᵀ · b`: the inner product of every column of `a` with every column of `b`, which must be as long.
 *
 * @example
 * const offsets = centred(features);
 * const scatter = crossProducts(offsets, offsets);
 */
export const crossProducts = (a: Matrix, b: Matrix): Matrix =>
  innerProducts(columnsIn(a), a === b ? undefined : columnsIn(b));
