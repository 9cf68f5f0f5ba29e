import { createRandom, range, toMatrix } from '@shm/core';

/** Gaussian classes in 20 dimensions. `shift` moves them all along the line from class 0 to class 1. */
export function clusters({ classes = [0, 1, 2], each = 30, shift = 0, seed = 0, gain = 1 } = {}) {
  const random = createRandom(seed);
  const labels = classes.flatMap((k) => range(each).map(() => k));
  const centre = (k, c) => (c % 4 === k ? 4 : 0);
  const rows = labels.map((k) =>
    range(20).map(
      (c) => gain * (centre(k, c) + shift * (centre(1, c) - centre(0, c)) + random.normal()),
    ),
  );
  return { features: toMatrix(rows), labels };
}

export const unlabelled = ({ features }) => ({ features });
