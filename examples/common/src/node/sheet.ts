import { dirname, resolve } from 'node:path';
import { groupBy } from '@shm/core';

/** The file that a cell of `sheet` names. The sheet may have been written on Windows. */
export const listedPath = (sheet: string, cell: string): string =>
  resolve(dirname(sheet), cell.replaceAll('\\', '/'));

/** Gives any of `names` as the first name with the same key was spelled. */
export function firstSpelling(
  names: readonly string[],
  keyOf: (name: string) => string,
): (name: string) => string {
  const spellings = groupBy(names, keyOf);
  return (name) => spellings.get(keyOf(name))?.[0] ?? name;
}
