import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { describeShape, type Records, ShmError, selectChannels, toRecords } from '@shm/core';
import ndarray from 'ndarray';
import { accessError } from './files.js';
import { readArrays } from './read.js';

/** One condition of a guided-wave test. */
export interface ConceptCondition {
  /** The sensors PZT2, PZT3 and PZT4, at 5 MHz. */
  readonly records: Records;
  /** What drove the actuator, PZT1, in each record. */
  readonly actuator: Records;
}

const CHANNELS = ['PZT1', 'PZT2', 'PZT3', 'PZT4'];

/**
 * Reads a MAT file in CONCEPT's layout: `data` shaped sample × 4 channels × record, the actuator
 * first.
 * @throws As {@link readArrays} does, and `SHAPE_MISMATCH` for another layout.
 * @example
 * const { records, actuator } = await readConceptFile(`${paths.concept}/healthy.mat`);
 * records.channels; // ['PZT2', 'PZT3', 'PZT4']
 */
export async function readConceptFile(path: string): Promise<ConceptCondition> {
  const arrays = await readArrays(path);
  const data = arrays.get('data');
  if (data?.shape[1] !== 4 || data.shape.length > 3) {
    const seen = data
      ? `it is shaped ${describeShape(data.shape)}`
      : `the file has ${[...arrays.keys()].join(', ') || 'no arrays'}`;
    throw new ShmError(
      'SHAPE_MISMATCH',
      `${path}: the variable data must be shaped [sample, 4, record], but ${seen}`,
    );
  }
  // MATLAB drops the last axis of a single record.
  const view = ndarray(
    data.data,
    [data.shape[2] ?? 1, 4, data.shape[0]],
    [data.stride[2] ?? 0, data.stride[1], data.stride[0]],
    data.offset,
  );
  const all = toRecords(view, { sampleRate: 5e6, channels: CHANNELS });
  return {
    records: selectChannels(all, CHANNELS.slice(1)),
    actuator: selectChannels(all, CHANNELS.slice(0, 1)),
  };
}

/**
 * Reads every MAT file in a folder as {@link readConceptFile} does, by name without `.mat`, in
 * natural order.
 * @throws As {@link readConceptFile} does, and `NOT_ENOUGH_DATA` if there is none.
 * @example
 * const healthy = (await readConceptFolder(paths.concept)).get('healthy')?.records;
 */
export async function readConceptFolder(folder: string): Promise<Map<string, ConceptCondition>> {
  const entries = await readdir(folder).catch((error) =>
    Promise.reject(accessError('read', folder, error)),
  );
  const files = entries
    .filter((name) => /^[^.].*\.mat$/i.test(name))
    .sort(new Intl.Collator('en', { numeric: true }).compare);
  if (files.length === 0) throw new ShmError('NOT_ENOUGH_DATA', `${folder} holds no .mat files`);
  const conditions = new Map<string, ConceptCondition>();
  for (const file of files)
    conditions.set(file.slice(0, -4), await readConceptFile(join(folder, file)));
  return conditions;
}
