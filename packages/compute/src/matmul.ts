import { range } from '@shm/core';
import type { FunctionBuilder, Variable } from './wasm/module.js';
import { type Int, i32 } from './wasm/scalar.js';
import { type Lanes, type Vector, v128 } from './wasm/simd.js';

/** `C = A B`. Addresses count bytes and strides count elements; B and C have contiguous, distinct rows. */
export interface Product {
  readonly rows: number;
  readonly columns: number;
  readonly depth: number;
  readonly a: { readonly address: Int; readonly rowStride: number; readonly depthStride: number };
  readonly b: { readonly address: Int; readonly rowStride: number };
  readonly c: { readonly address: Int; readonly rowStride: number };
  /** Adds to C, instead of overwriting it. */
  readonly accumulate?: boolean;
}

// Eight sums, two rows of B and a few temporaries fill x64's sixteen vector registers.
const BLOCK_ROWS = 4;
const BLOCK_VECTORS = 2;
// A panel of A stays in cache while the columns of B pass by.
const PANEL_ROWS = 64;
const PANEL_DEPTH = 128;

/**
 * Stores the first `count` lanes of `value`, `stride` elements apart.
 *
 * @example
 * const threeOnes = defineKernel((fn, to) => emitStore(fn, f32x4, to, 0, f32x4.constant(1), 3));
 */
export function emitStore(
  fn: FunctionBuilder,
  lanes: Lanes,
  base: Int,
  offset: number,
  value: Vector,
  count: number,
  stride: number = 1,
): void {
  if (count >= lanes.count && stride === 1) {
    fn.emit(v128.store(base, offset, value));
    return;
  }
  const held = fn.vector(value);
  for (const lane of range(Math.min(count, lanes.count))) {
    fn.emit(lanes.storeLane(base, offset + lane * stride * lanes.bytes, held, lane));
  }
}

function emitBlock(
  fn: FunctionBuilder,
  lanes: Lanes,
  { rows, columns, depth, a, b, c, accumulate }: Product,
): void {
  const { bytes } = lanes;
  const vectors = range(Math.ceil(columns / lanes.count));
  const sums = range(rows).map((r) =>
    vectors.map((v) =>
      fn.vector(
        accumulate ? v128.load(c.address, r * c.rowStride * bytes + v * 16) : lanes.constant(0),
      ),
    ),
  );
  const [left, right] = [fn.integer(a.address), fn.integer(b.address)];
  // Not unrolled: V8 would issue all the loads first, spill the sums, and run at 60% of the speed.
  const step = b.rowStride * bytes;
  fn.until(right, i32.add(right, depth * step), step, () => {
    const row = vectors.map((v) => fn.vector(v128.load(right, v * 16)));
    for (const [r, sum] of sums.entries()) {
      const factor = fn.vector(lanes.broadcast(left, r * a.rowStride * bytes));
      for (const v of vectors) fn.set(sum[v], lanes.multiplyAdd(factor, row[v], sum[v]));
    }
    fn.advance(left, a.depthStride * bytes);
  });
  for (const [r, sum] of sums.entries()) {
    for (const v of vectors) {
      emitStore(
        fn,
        lanes,
        c.address,
        r * c.rowStride * bytes + v * 16,
        sum[v],
        columns - v * lanes.count,
      );
    }
  }
}

/** Emits `body` for every whole block of `total`, and once more for what is left. */
function emitTiles(
  fn: FunctionBuilder,
  total: number,
  block: number,
  body: (size: number, start: Variable<'i32'>) => void,
): void {
  const start = fn.integer(0);
  if (total >= block) fn.until(start, total - (total % block), block, () => body(block, start));
  if (total % block > 0) body(total % block, start);
}

/**
 * Emits a matrix product specialised to its shapes. It may read a vector past a row of B or C.
 *
 * @example
 * const product = defineKernel((fn, a, b, c) =>
 *   emitProduct(fn, f32x4, {
 *     rows: 8, columns: 8, depth: 8,
 *     a: { address: a, rowStride: 8, depthStride: 1 },
 *     b: { address: b, rowStride: 8 },
 *     c: { address: c, rowStride: 8 },
 *   }),
 * );
 */
export function emitProduct(fn: FunctionBuilder, lanes: Lanes, product: Product): void {
  const at = (address: Int, elements: Int): Int =>
    fn.integer(i32.add(address, i32.mul(elements, lanes.bytes)));
  const byRows = (whole: Product, block: number, body: (part: Product) => void): void =>
    emitTiles(fn, whole.rows, block, (rows, row) => {
      const { a, c } = whole;
      body({
        ...whole,
        rows,
        a: { ...a, address: at(a.address, i32.mul(row, a.rowStride)) },
        c: { ...c, address: at(c.address, i32.mul(row, c.rowStride)) },
      });
    });
  const emitPanel = (whole: Product): void =>
    byRows(whole, PANEL_ROWS, (panel) =>
      emitTiles(fn, panel.columns, BLOCK_VECTORS * lanes.count, (columns, column) => {
        const [b, c] = [panel.b, panel.c].map((side) => ({
          ...side,
          address: at(side.address, column),
        }));
        byRows({ ...panel, columns, b, c }, BLOCK_ROWS, (block) => emitBlock(fn, lanes, block));
      }),
    );

  const { a, b, depth } = product;
  const first = depth > 2 * PANEL_DEPTH ? PANEL_DEPTH + (depth % PANEL_DEPTH) : depth;
  emitPanel({ ...product, depth: first });
  if (first === depth) return;
  const done = fn.integer(first);
  fn.until(done, depth, PANEL_DEPTH, () =>
    emitPanel({
      ...product,
      depth: PANEL_DEPTH,
      accumulate: true,
      a: { ...a, address: at(a.address, i32.mul(done, a.depthStride)) },
      b: { ...b, address: at(b.address, i32.mul(done, b.rowStride)) },
    }),
  );
}
