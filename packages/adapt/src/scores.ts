import {
  argmax,
  checkNumber,
  columnMeans,
  dot,
  type Matrix,
  mapMatrix,
  mean,
  rowOf,
  rowsOf,
  sum,
} from '@shm/core';

/** What a network makes of unlabelled rows. */
export interface Evidence {
  readonly probabilities: Matrix;
  readonly latent: Matrix;
  /** `[class, latent]`; zeros for a class not met yet. */
  readonly sourcePrototypes: Matrix;
  readonly targetPrototypes: Matrix;
}

/** Judges a model without labels; higher is better. */
export type Scorer = (evidence: Evidence) => number;

/** Shannon entropy divided by log K, so from 0 to 1. */
export function normalisedEntropy(probabilities: Float64Array): number {
  return (
    -sum(probabilities.map((p) => (p > 0 ? p * Math.log(p) : 0))) /
    Math.log(Math.max(probabilities.length, 2))
  );
}

function unitRows(matrix: Matrix): Matrix {
  const lengths = rowsOf(matrix).map((row) => Math.sqrt(dot(row, row)) || 1);
  return mapMatrix(matrix, (value, row) => value / lengths[row]);
}

/** Settings of {@link selectionScore}. */
export interface SelectionOptions {
  /** A row is confident if its largest probability exceeds this. Default 0.8. */
  readonly confidenceThreshold?: number;
  /** γ: the source's share of a blended prototype. Default 0.8. */
  readonly prototypeBlend?: number;
}

/** SPADA's Eq. 22: diversity less entropy, plus 0.5 compactness and 0.1 coverage. */
export function selectionScore({
  confidenceThreshold = 0.8,
  prototypeBlend = 0.8,
}: SelectionOptions = {}): Scorer {
  checkNumber('confidenceThreshold', confidenceThreshold, 0, 1);
  checkNumber('prototypeBlend', prototypeBlend, 0, 1);
  return ({ probabilities, latent, sourcePrototypes, targetPrototypes }) => {
    const [source, target, rows] = [sourcePrototypes, targetPrototypes, latent].map(unitRows);
    const blended = unitRows(
      mapMatrix(
        source,
        (value, k, c) =>
          prototypeBlend * value + (1 - prototypeBlend) * target.data[k * target.columns + c],
      ),
    );
    const predictions = rowsOf(probabilities);
    const likeness = predictions.flatMap((p, i) =>
      p[argmax(p)] > confidenceThreshold ? [dot(rowOf(rows, i), rowOf(blended, argmax(p)))] : [],
    );
    const information =
      normalisedEntropy(columnMeans(probabilities)) - mean(predictions.map(normalisedEntropy));
    return (
      information +
      0.5 * (likeness.length > 0 ? mean(likeness) : 0) +
      (0.1 * likeness.length) / predictions.length
    );
  };
}
