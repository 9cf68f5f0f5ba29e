import type { Label } from '@shm/core';
import { parseFile, writeAtomically } from '@shm/io/node';
import { decodeGenerator, encodeGenerator } from './storage.js';
import type { DamageGenerator } from './waves/generator.js';

/** Writes a generator to a model file, atomically. */
export async function saveGenerator<L extends Label>(
  generator: DamageGenerator<L>,
  path: string,
): Promise<void> {
  await writeAtomically(path, encodeGenerator(generator));
}

/** Reads a generator from a model file. The same seed gives the saved one's records. */
export function loadGenerator<L extends Label = Label>(
  path: string | URL,
): Promise<DamageGenerator<L>> {
  return parseFile(path, (bytes) => decodeGenerator<L>(bytes));
}
