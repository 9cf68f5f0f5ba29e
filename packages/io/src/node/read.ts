import { inflateSync } from 'node:zlib';
import type { NumericArray, Records } from '@shm/core';
import type { Budget, ReadOptions } from '../contents.js';
import { parseContents } from '../parse.js';
import { type RecordsReadOptions, recordsOf } from '../to-records.js';
import { parseFile } from './files.js';

function inflateNatively(bytes: Uint8Array, budget: Budget): Uint8Array {
  try {
    // Sensor data hardly shrinks, so one chunk usually holds it all and nothing is copied.
    const chunkSize = Math.min(Math.ceil(1.3 * bytes.length) + 1024, 2 ** 30);
    const result = inflateSync(bytes, {
      chunkSize,
      maxOutputLength: Math.min(budget.remaining + 1, 2 ** 32),
    });
    budget.spend(result.length);
    return result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') budget.spend(Infinity);
    throw error;
  }
}

/**
 * Every numeric array in a file, named as `parseArrays` describes.
 * @throws As `parseArrays` does, and `FILE_ACCESS`.
 * @example
 * const shape = (await readArrays(paths.mat)).get('data')?.shape;
 */
export function readArrays(
  path: string | URL,
  options: ReadOptions = {},
): Promise<Map<string, NumericArray>> {
  return parseFile(
    path,
    async (bytes) => (await parseContents(bytes, options, inflateNatively)).arrays,
    options.maxBytes,
  );
}

/**
 * The signals in a file, with its sample rate, units and channel names. Gaps are NaN.
 * @throws As `parseRecords` does, and `FILE_ACCESS`.
 * @example
 * const { data, sampleRate } = await readRecords(paths.csv, { channels: ['tip'] });
 */
export function readRecords(
  path: string | URL,
  options: RecordsReadOptions = {},
): Promise<Records> {
  return parseFile(
    path,
    async (bytes) => recordsOf(await parseContents(bytes, options, inflateNatively), options),
    options.maxBytes,
  );
}
