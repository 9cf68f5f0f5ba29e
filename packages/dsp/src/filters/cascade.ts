import { defineKernel, f64x2, type Int, i32, type Vector, v128 } from '@shm/compute';
import { range } from '@shm/core';
import type { Sections } from './design.js';
import { BLOCK, stageOf } from './stage.js';

/** Of each section: `b0, b1, b2, a1, a2`, then its last output and two sums that it carries. */
const [FORWARD, COEFFICIENTS, NUMBERS] = [3, 5, 8];
const GROUP = 4;
const IDENTITY = [1, 0, 0, 1, 0, 0];
/** Samples by which the second lane trails the first, so that it never waits for it. */
const LAG = 32;

/**
 * Runs four sections in place. Each sample of a section waits for the last, so they run side by side:
 * the first two in one lane, and the others in the second.
 */
const fourSections = /* @__PURE__ */ defineKernel((fn, table, lead, count, lag, step) => {
  const trail = fn.integer(lead);
  const emitRun = (samples: Int, lanes: readonly number[]): void => {
    const tables = range(2).map((stage) =>
      range(NUMBERS).map((k) => v128.load(table, 16 * (stage * NUMBERS + k))),
    );
    // The b coefficients stay in memory, or the sums would be pushed out of the registers.
    const stages = tables.map((numbers) => numbers.slice(FORWARD).map((value) => fn.vector(value)));
    const cursors = [lead, trail];
    fn.repeat(samples, () => {
      let x: Vector = f64x2.broadcast(cursors[lanes[0]]);
      if (lanes.length > 1) x = f64x2.loadLane(trail, 0, x, 1);
      x = fn.vector(x);
      for (const [stage, [a1, a2, y, next, later]] of stages.entries()) {
        const [b0, b1, b2] = tables[stage];
        const { sub, mul, multiplyAdd } = f64x2;
        fn.set(y, sub(multiplyAdd(b0, x, next), mul(a1, y)));
        fn.set(next, multiplyAdd(b1, x, later));
        fn.set(later, sub(mul(b2, x), mul(a2, y)));
        x = y;
      }
      for (const lane of lanes) {
        fn.emit(f64x2.storeLane(cursors[lane], 0, x, lane));
        fn.advance(cursors[lane], step);
      }
    });
    for (const [stage, numbers] of stages.entries())
      for (let k = COEFFICIENTS; k < NUMBERS; k++)
        for (const lane of lanes)
          fn.emit(
            f64x2.storeLane(
              table,
              16 * (stage * NUMBERS + k) + 8 * lane,
              numbers[k - FORWARD],
              lane,
            ),
          );
  };
  emitRun(lag, [0]);
  emitRun(i32.sub(count, lag), [0, 1]);
  emitRun(lag, [1]);
});

/** Filters the next stretch of a signal into `out`, which may be the same array. */
export type Cascade = (x: Float64Array, out: Float64Array) => void;

/**
 * Starts sections whose `a0` is 1 as if their input had stood at `level` for ever.
 * No other filter may run until the last stretch is done.
 */
export function startCascade(
  sections: Sections,
  level: number,
  direction: 'forwards' | 'backwards',
): Cascade {
  const size = GROUP * NUMBERS * Math.ceil(sections.length / GROUP);
  const arena = stageOf(size + BLOCK);
  const [memory, run] = [arena.f64, arena.bind(fourSections)];
  for (let s = 0, input = level; s < size / NUMBERS; s++) {
    const [b0, b1, b2, , a1, a2] = sections[s] ?? IDENTITY;
    const y = input === 0 ? 0 : (input * (b0 + b1 + b2)) / (1 + a1 + a2);
    const later = b2 * input - a2 * y;
    const at = NUMBERS * (s - (s % GROUP) + 2 * (s % 2)) + ((s % GROUP) >> 1);
    for (const [k, value] of [b0, b1, b2, a1, a2, y, b1 * input + later, later].entries())
      memory[at + 2 * k] = value;
    input = y;
  }
  const forwards = direction === 'forwards';
  return (x, out) => {
    for (let done = 0; done < x.length; done += BLOCK) {
      const count = Math.min(BLOCK, x.length - done);
      const start = forwards ? done : x.length - done - count;
      const first = 8 * (forwards ? size : size + count - 1);
      memory.set(x.subarray(start, start + count), size);
      for (let table = 0; table < size; table += GROUP * NUMBERS)
        run(8 * table, first, count, Math.min(LAG, count), forwards ? 8 : -8);
      out.set(memory.subarray(size, size + count), start);
    }
  };
}
