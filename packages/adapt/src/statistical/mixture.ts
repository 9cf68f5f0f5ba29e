import { multiplyTransposed } from '@shm/compute';
import {
  argmaxRows,
  columnMeans,
  type Matrix,
  mapMatrix,
  mean,
  quantile,
  range,
  rowOf,
  rowsOf,
  softmaxRows,
  standardise,
  sum,
  transpose,
} from '@shm/core';
import { discriminantOf, type GaussianClasses } from './gaussian.js';
import { linearScores } from './linear.js';

/** The source's classes, moved to where the target's rows are. */
export interface Mixture {
  readonly means: Matrix;

  /** The likeliest class of each row. */
  readonly assigned: readonly number[];
  /** The mean log-likelihood of a row, up to a constant. */
  readonly likelihood: number;
}

/** Standardised target rows, and the source's model. */
export interface MixtureProblem {
  readonly model: GaussianClasses;
  readonly rows: Matrix;
  /** Awaited between rounds. */
  pause(): Promise<void>;
}

/** Each mean is pulled towards the shifted source mean with the weight of this many rows. */
const PRIOR_ROWS = 5;
const ROUNDS = 20;
const COOLING_ROUNDS = 16;
const BALANCING_ROUNDS = 25;

function scoresOf({ model, rows }: MixtureProblem, means: Matrix, shares?: Float64Array): Matrix {
  return linearScores(discriminantOf({ ...model, means }, shares), rows);
}

/** The M step: one shift that all classes share, and each class's own departure from it. */
function meansFrom({ model, rows }: MixtureProblem, columns: Matrix, memberships: Matrix): Matrix {
  const weights = transpose(memberships);
  const counts = rowsOf(weights).map(sum);
  const sums = multiplyTransposed(weights, columns);
  const gaps = mapMatrix(
    sums,
    (total, k, c) => total - counts[k] * model.means.data[k * rows.columns + c],
  );
  const shift = columnMeans(gaps).map((gap) => (gap * gaps.rows) / rows.rows);
  return mapMatrix(
    model.means,
    (value, k, c) =>
      (sums.data[k * rows.columns + c] + PRIOR_ROWS * (value + shift[c])) /
      (counts[k] + PRIOR_ROWS),
  );
}

/** The squared Mahalanobis distance between every two means. */
function squaredGaps(model: GaussianClasses): Matrix {
  const inner = multiplyTransposed(discriminantOf(model).weights, model.means);
  const at = (k: number, l: number): number => inner.data[k * inner.columns + l];
  return mapMatrix(inner, (value, k, l) => at(k, k) + at(l, l) - 2 * value);
}

/** Divides each class's shares by its `excess`, and makes each row sum to 1 again, in place. */
function rebalance({ columns, data }: Matrix, excess: Float64Array): void {
  const factors = excess.map((value) => 1 / value);
  for (let at = 0; at < data.length; at += columns) {
    let total = 0;
    for (let k = 0; k < columns; k++) total += data[at + k] * factors[k];
    const scale = 1 / total;
    for (let k = 0; k < columns; k++) data[at + k] *= factors[k] * scale;
  }
}

/**
 * Starting means for a large shift, which sends whole classes to the wrong side of the source's
 * boundaries. Rows are shared out equally (Sinkhorn), softly at first and then ever more sharply.
 */
export async function balancedStart(problem: MixtureProblem): Promise<Matrix> {
  const { model, rows } = problem;
  const columns = transpose(rows);
  const [centre, oldCentre] = [columnMeans(rows), columnMeans(model.means)];
  let means = mapMatrix(model.means, (value, _, c) => value + centre[c] - oldCentre[c]);
  const nearest = rowsOf(squaredGaps(model)).map((gaps, k) =>
    Math.min(...gaps.filter((_, l) => l !== k)),
  );
  const hottest = Math.max(quantile(nearest, 0.5) / 2, 1);
  const handicaps = new Float64Array(means.rows);
  for (const round of range(COOLING_ROUNDS)) {
    const temperature = hottest ** (1 - round / (COOLING_ROUNDS - 1));
    const scores = scoresOf(problem, means);
    const scale = handicaps.map(() => temperature);
    const shares = softmaxRows(standardise(scores, { mean: handicaps, scale }));
    for (const _ of range(BALANCING_ROUNDS)) {
      const excess = columnMeans(shares).map((taken) => taken * means.rows + 1e-9);
      for (const [k, factor] of excess.entries()) handicaps[k] += temperature * Math.log(factor);
      rebalance(shares, excess);
    }
    means = meansFrom(problem, columns, shares);
    await problem.pause();
  }
  return means;
}

/** Gaussian EM with the covariance fixed and the class shares free, but for those of `absent`. */
export async function fitMixture(
  problem: MixtureProblem,
  start: Matrix,
  absent: ReadonlySet<number> = new Set(),
): Promise<Mixture> {
  const columns = transpose(problem.rows);
  let means = start;
  let shares: Float64Array = new Float64Array(means.rows).map((_, k) =>
    absent.has(k) ? 0 : 1 / means.rows,
  );
  let scores = scoresOf(problem, means, shares);
  let memberships = softmaxRows(scores);
  for (let round = 0, moved = true; moved && round < ROUNDS; round++) {
    const previous = memberships;
    means = meansFrom(problem, columns, previous);
    shares = columnMeans(previous).map((share, k) =>
      absent.has(k) ? 0 : (share * previous.rows + 1) / (previous.rows + previous.columns),
    );
    scores = scoresOf(problem, means, shares);
    memberships = softmaxRows(scores);
    moved = memberships.data.some((value, i) => Math.abs(value - previous.data[i]) > 1e-4);
    await problem.pause();
  }
  const assigned = argmaxRows(memberships);
  const likelihood = mean(
    assigned.map((k, row) => rowOf(scores, row)[k] - Math.log(rowOf(memberships, row)[k])),
  );
  return { means, assigned, likelihood };
}
