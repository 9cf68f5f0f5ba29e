export { type QueueOptions, startWorker, type WorkerOptions } from './node/queue.js';
export { type NodeSearchOptions, search } from './node/search.js';
