import { argmax, checkNumber, columnMeans, dot, type Matrix, mean, rowOf, rowsOf } from '@shm/core';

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
function normalisedEntropy(probabilities: Float64Array): number {
  let total = 0;
  for (const p of probabilities) if (p > 0) total -= p * Math.log(p);
  return total / Math.log(Math.max(probabilities.length, 2));
}

/**
 * Confidence: minus the mean entropy, from -1 to 0. A model that is sure and wrong scores well.
 * @example
 * entropyScore({ probabilities: toMatrix([[1, 0], [0.5, 0.5]]) }); // -0.5
 */
export function entropyScore({ probabilities }: Pick<Evidence, 'probabilities'>): number {
  return -mean(rowsOf(probabilities).map(normalisedEntropy));
}

/**
 * Information maximisation: confident rows, and all classes in use. It assumes about equal shares.
 * @example
 * informationScore({ probabilities: toMatrix([[1, 0], [0, 1]]) }); // 1
 */
export function informationScore({ probabilities }: Pick<Evidence, 'probabilities'>): number {
  return normalisedEntropy(columnMeans(probabilities)) + entropyScore({ probabilities });
}

const lengthOf = (vector: Float64Array): number => Math.sqrt(dot(vector, vector)) || 1;

/** `share` of the direction of `a`, and the rest of that of `b`. */
function blend(a: Float64Array, b: Float64Array, share: number): Float64Array {
  const [first, second] = [share / lengthOf(a), (1 - share) / lengthOf(b)];
  const result = new Float64Array(a.length);
  for (let c = 0; c < a.length; c++) result[c] = first * a[c] + second * b[c];
  return result;
}

/** Settings of {@link selectionScore}. */
export interface SelectionOptions {
  /** A row is confident if its largest probability exceeds this. Default 0.8. */
  readonly confidenceThreshold?: number;
  /** γ: the source's share of a blended prototype. Default 0.8. */
  readonly prototypeBlend?: number;
}

/**
 * SPADA's Eq. 22: diversity less entropy, plus 0.5 compactness and 0.1 coverage.
 * @example
 * const selection = { scorer: selectionScore({ confidenceThreshold: 0.9 }), fraction: 0.25 };
 * neuralAdapter({ name: 'mine', terms: [classificationLoss()], selection });
 */
export function selectionScore({
  confidenceThreshold = 0.8,
  prototypeBlend = 0.8,
}: SelectionOptions = {}): Scorer {
  checkNumber('confidenceThreshold', confidenceThreshold, 0, 1);
  checkNumber('prototypeBlend', prototypeBlend, 0, 1);
  return ({ probabilities, latent, sourcePrototypes, targetPrototypes }) => {
    const blended = rowsOf(sourcePrototypes).map((source, k) =>
      blend(source, rowOf(targetPrototypes, k), prototypeBlend),
    );
    const predictions = rowsOf(probabilities);
    const likeness = predictions.flatMap((p, i) => {
      const [row, k] = [rowOf(latent, i), argmax(p)];
      return p[k] > confidenceThreshold
        ? [dot(row, blended[k]) / lengthOf(row) / lengthOf(blended[k])]
        : [];
    });
    const information = informationScore({ probabilities });
    return (
      information +
      0.5 * (likeness.length > 0 ? mean(likeness) : 0) +
      (0.1 * likeness.length) / predictions.length
    );
  };
}
