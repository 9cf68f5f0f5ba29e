import { invalidArgument } from './checks.js';

/** A class or recording name. It comes back exactly as given: `1` and `'1'` differ. */
export type Label = string | number;

/**
 * Returns `label` if it is a string or a finite number.
 * @throws `INVALID_ARGUMENT` otherwise.
 * @example
 * const label = checkLabel('healthy.label', 'intact');
 */
export function checkLabel(name: string, label: Label): Label {
  if (typeof label === 'string' || Number.isFinite(label)) return label;
  throw invalidArgument(name, label, 'a string or a finite number');
}

/**
 * The distinct labels in order of first appearance, and each label's index among them.
 * @param name What an error calls the list.
 * @throws `INVALID_ARGUMENT` for a label that is neither a string nor a finite number.
 * @example
 * encodeLabels(['ok', 'crack', 'ok']); // { classes: ['ok', 'crack'], indices: [0, 1, 0] }
 */
export function encodeLabels<L extends Label>(
  labels: ArrayLike<L>,
  name: string = 'labels',
): { classes: L[]; indices: number[] } {
  const seen = new Map<L, number>();
  const indices = Array.from(labels, (label, i) => {
    if (!seen.has(label)) {
      checkLabel(`${name}[${i}]`, label);
      seen.set(label, seen.size);
    }
    return seen.get(label) as number;
  });
  return { classes: [...seen.keys()], indices };
}
