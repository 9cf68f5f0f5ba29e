import { argmax, type Matrix, range, rowsOf, toMatrix } from '@shm/core';

const BISECTIONS = 40;
/** A network may cross more boundaries than there are classes, but not without end. */
const MAX_CROSSINGS = 64;
/** Groups scored at once. A row for every group would take memory in the square of the channels. */
const BATCH = 128;

/**
 * How much each group of columns adds to the log-odds of the class at `to` against that at `from`.
 *
 * Probabilities round to 0 and 1 away from a boundary, so the slopes are taken at each boundary
 * that the line between the two crosses, and summed. For a linear classifier this is exact.
 */
export function attribute(
  probabilities: (rows: Matrix) => Matrix,
  from: Float64Array,
  to: Float64Array,
  groups: readonly (readonly number[])[],
): number[] {
  const at = (t: number): Float64Array => from.map((value, c) => value + t * (to[c] - value));
  const classAt = (t: number): number => argmax(probabilities(toMatrix([at(t)])).data);

  const slopes = (
    point: Float64Array,
    left: number,
    entered: number,
    step: number = 0.01,
  ): number[] => {
    const result = range(Math.ceil(groups.length / BATCH)).flatMap((batch) => {
      const nudged = groups.slice(batch * BATCH, (batch + 1) * BATCH).map((columns) => {
        const row = point.slice();
        for (const c of columns) row[c] += step * (to[c] - from[c]);
        return row;
      });
      const [base, ...odds] = rowsOf(probabilities(toMatrix([point, ...nudged]))).map(
        (scores) => Math.log(scores[entered]) - Math.log(scores[left]),
      );
      return odds.map((moved) => (moved - base) / step);
    });
    if (result.every((slope) => Math.abs(slope) * step < 100)) return result;
    return step > 1e-10 ? slopes(point, left, entered, step / 100) : result.map(() => 0);
  };

  const totals = groups.map(() => 0);
  const decided = classAt(1);
  for (let t = 0, crossings = 0; classAt(t) !== decided && crossings < MAX_CROSSINGS; crossings++) {
    const left = classAt(t);
    let inside = t;
    t = 1;
    for (let i = 0; i < BISECTIONS; i++) {
      const middle = (inside + t) / 2;
      if (classAt(middle) === left) inside = middle;
      else t = middle;
    }
    for (const [g, slope] of slopes(at(t), left, classAt(t)).entries()) totals[g] += slope;
  }
  return totals;
}
