// The files that the examples of @shm/io read, written to the working directory.
import { allocateRecords, selectRecords } from '@shm/core';
import { encodeCsv, encodeMat } from '@shm/io';
import { writeAtomically } from '@shm/io/node';
import { records } from './core.js';

/** Paths: one of `records` as CSV, all of them as MAT, a log of the weather, and a CONCEPT folder. */
export const paths = { csv: 'run.csv', mat: 'run.mat', weather: 'weather.csv', concept: 'concept' };

await writeAtomically(paths.csv, encodeCsv(selectRecords(records, [0])));
await writeAtomically(paths.mat, encodeMat({ data: records.data, fs: records.sampleRate }));
await writeAtomically(paths.weather, 'time,temperature\n2024-03-14 15:00,8.5\n');
await writeAtomically(
  `${paths.concept}/healthy.mat`,
  encodeMat({ data: allocateRecords([1000, 4, 2], true) }),
);
