import { f32x4, type Vector } from '@shm/compute';
import { range } from '@shm/core';
import type { Emitter } from './primitives.js';

/** After 0, each point comes with its negative. More than these would cost float32 too many digits. */
const POINTS = [0, 1, -1, 2, -2, 0.5, -0.5];
export const MAX_TAPS = 7;

type Table = readonly (readonly number[])[];

/**
 * A correlation of `taps` gives `outputs` samples with only `size` products:
 * `y = outputᵀ ((filter w) ⊙ (input x))`. Each table has a row for each point, the last at infinity.
 */
export interface ToomCook {
  readonly size: number;
  readonly outputs: number;
  readonly input: Table;
  readonly filter: Table;
  readonly output: Table;
}

/** Lowest power first. */
function polynomialWith(roots: readonly number[], length: number): number[] {
  return roots.reduce<number[]>(
    (terms, root) => terms.map((term, i) => (terms[i - 1] ?? 0) - root * term),
    range(length).map((i) => Number(i === 0)),
  );
}

export function toomCook(taps: number, length: number): ToomCook {
  const size = Math.min(2 * Math.ceil((taps + length - 1) / 2), POINTS.length + 1);
  const points = POINTS.slice(0, size - 1);
  const others = (point: number): number[] => points.filter((other) => other !== point);
  const powers = (count: number, scale: (point: number) => number): Table => [
    ...points.map((point) => range(count).map((i) => point ** i / scale(point))),
    range(count).map((i) => Number(i === count - 1)),
  ];
  const outputs = size - taps + 1;
  return {
    size,
    outputs,
    input: [...points.map(others), points].map((roots) => polynomialWith(roots, size)),
    filter: powers(taps, (point) =>
      others(point).reduce((product, other) => product * (point - other), 1),
    ),
    output: powers(outputs, () => 1),
  };
}

function weightedSum(
  { fn, number }: Emitter,
  weights: readonly number[],
  values: readonly Vector[],
): Vector {
  // Starting from a weight of 1 saves a product.
  const terms = range(weights.length)
    .filter((i) => weights[i] !== 0)
    .sort((a, b) => Number(weights[b] === 1) - Number(weights[a] === 1));
  let total: Vector | undefined;
  for (const i of terms) {
    const [weight, value] = [weights[i], values[i]];
    if (!total) total = weight === 1 ? value : f32x4.mul(value, number(weight));
    else if (Math.abs(weight) === 1) total = (weight > 0 ? f32x4.add : f32x4.sub)(total, value);
    else total = f32x4.multiplyAdd(value, number(weight), total);
  }
  return fn.vector(total ?? number(0));
}

const pairsOf = (table: Table): number[] => range(table.length / 2 - 1).map((i) => 2 * i + 1);

/** Emits `table × values`. The rows of a point and its negative share their even and odd halves. */
export function emitToPoints(
  emitter: Emitter,
  table: Table,
  values: readonly Vector[],
  store: (row: number, value: Vector) => void,
): void {
  for (const row of [0, table.length - 1]) store(row, weightedSum(emitter, table[row], values));
  for (const row of pairsOf(table)) {
    const [even, odd] = [0, 1].map((parity) =>
      weightedSum(
        emitter,
        table[row].map((weight, i) => (i % 2 === parity ? weight : 0)),
        values,
      ),
    );
    store(row, f32x4.add(even, odd));
    store(row + 1, f32x4.sub(even, odd));
  }
}

/** Emits `tableᵀ × values`, with the same saving. */
export function emitFromPoints(
  emitter: Emitter,
  table: Table,
  values: readonly Vector[],
  store: (row: number, value: Vector) => void,
): void {
  const rows = [0, table.length - 1, ...pairsOf(table)];
  const halves = [f32x4.add, f32x4.sub].map((join) =>
    rows.map((row, i) =>
      i < 2 ? values[row] : emitter.fn.vector(join(values[row], values[row + 1])),
    ),
  );
  for (const i of range(table[0].length))
    store(
      i,
      weightedSum(
        emitter,
        rows.map((row) => table[row][i]),
        halves[i % 2],
      ),
    );
}
