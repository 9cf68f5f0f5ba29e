import { distance, groupMeans, type Matrix, mean, rowsOf, type TrainingTrace } from '@shm/core';

/** Points in a classifier's own space, each with the index of its class. */
export interface Embedded {
  readonly points: Matrix;
  /** True for the source; predicted for the target. */
  readonly classes: readonly number[];
}

type Prototypes = readonly (ArrayLike<number> | null)[];

function relativeGaps(source: Prototypes, target: Prototypes): number[] {
  const known = source.filter((prototype) => prototype !== null);
  const spacing = mean(known.flatMap((a, k) => known.slice(0, k).map((b) => distance(a, b))));
  return source.map((prototype, k) => {
    const other = target[k];
    return prototype && other ? distance(prototype, other) / spacing : Number.NaN;
  });
}

/**
 * For each class, the distance between its source and target means (SPADA's Eq. 32), as a fraction
 * of the mean distance between source classes. NaN for a class that the target lacks.
 */
export function prototypeGaps(source: Embedded, target: Embedded, classCount: number): number[] {
  const [from, to] = [source, target].map(({ points, classes }) =>
    rowsOf(groupMeans(points, classes, classCount)).map((row) =>
      Number.isNaN(row[0]) ? null : row,
    ),
  );
  return relativeGaps(from, to);
}

/** The gaps of {@link prototypeGaps} at each snapshot of a training run. */
export function gapHistory({ snapshots }: TrainingTrace): { epoch: number; gaps: number[] }[] {
  return snapshots.map(({ epoch, source, target }) => ({
    epoch,
    gaps: relativeGaps(source.prototypes, target.prototypes),
  }));
}
