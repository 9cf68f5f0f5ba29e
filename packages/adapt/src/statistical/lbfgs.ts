import { dot, type FitOptions, reportProgress } from '@shm/core';

export type Objective = (point: Float64Array) => { loss: number; gradient: Float64Array };

/** A step that was taken, and what it did to the gradient. */
interface Move {
  readonly step: Float64Array;
  readonly change: Float64Array;
  readonly curvature: number;
}

const [MEMORY, MOST_STEPS, PAUSE_MS] = [10, 1000, 100];
/** On the gradient's largest entry, as in scikit-learn. */
const TOLERANCE = 1e-4;

function addTo(total: Float64Array, weight: number, values: Float64Array): Float64Array {
  for (let i = 0; i < total.length; i++) total[i] += weight * values[i];
  return total;
}

/** The gradient, times the inverse Hessian that `moves` imply. The latest comes first. */
function newtonStep(gradient: Float64Array, moves: readonly Move[]): Float64Array {
  const rest = gradient.slice();
  const shares = moves.map(({ step, change, curvature }) => {
    const share = dot(step, rest) / curvature;
    addTo(rest, -share, change);
    return share;
  });
  const [latest] = moves;
  const scale = latest
    ? latest.curvature / dot(latest.change, latest.change)
    : dot(rest, rest) ** -0.5;
  const result = addTo(new Float64Array(rest.length), scale, rest);
  for (const [i, { step, change, curvature }] of [...moves.entries()].reverse())
    addTo(result, shares[i] - dot(change, result) / curvature, step);
  return result;
}

/** The minimum of a smooth convex function, by L-BFGS with backtracking. */
export async function minimise(
  objective: Objective,
  start: Float64Array,
  options: FitOptions,
): Promise<Float64Array> {
  const report = (done: number): Promise<void> =>
    reportProgress(options, { stage: 'training', done, total: MOST_STEPS });
  const moves: Move[] = [];
  let here = { point: start, ...objective(start) };
  for (let done = 0, reported = performance.now(); done < MOST_STEPS; done++) {
    const { point, loss, gradient } = here;
    if (gradient.every((slope) => Math.abs(slope) <= TOLERANCE)) break;
    const direction = newtonStep(gradient, moves);
    const fall = 1e-4 * dot(direction, gradient);
    for (let length = 1; ; length /= 2) {
      const next = addTo(point.slice(), -length, direction);
      here = { point: next, ...objective(next) };
      if (here.loss <= loss - length * fall || length < 1e-12) break;
    }
    const [step, change] = [
      addTo(here.point.slice(), -1, point),
      addTo(here.gradient.slice(), -1, gradient),
    ];
    const curvature = dot(step, change);
    if (!(curvature > 0)) break;
    moves.unshift({ step, change, curvature });
    moves.splice(MEMORY);
    if (performance.now() - reported < PAUSE_MS) continue;
    await report(done);
    reported = performance.now();
  }
  await report(MOST_STEPS);
  return here.point;
}
