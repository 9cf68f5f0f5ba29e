export { createWorkerPool, type WorkerPool } from './node/pool.js';
export { type ParallelOptions, type Parcel, spreadRecords, unpackRecords } from './node/spread.js';
