import type { Label } from '@shm/core';
import { parseFile, saveModel } from '@shm/io/node';
import { decodeGenerator, encodeGenerator } from './storage.js';
import type { DamageGenerator } from './waves/generator.js';

/**
 * Writes a generator to a model file, atomically.
 * @example
 * await saveGenerator(generator, 'generator.shm');
 */
export async function saveGenerator<L extends Label>(
  generator: DamageGenerator<L>,
  path: string,
): Promise<void> {
  await saveModel(generator, path, encodeGenerator);
}

/**
 * Reads a generator from a model file. The same seed gives the saved one's records.
 * @throws `MODEL_TRUNCATED`, `MODEL_ALTERED` or `MODEL_TOO_NEW`.
 * @example
 * await saveGenerator(generator, 'generator.shm');
 * const { records } = (await loadGenerator('generator.shm')).generate({ temperature: 30 });
 */
export function loadGenerator<L extends Label = Label>(
  path: string | URL,
): Promise<DamageGenerator<L>> {
  return parseFile(path, (bytes) => decodeGenerator<L>(bytes));
}
