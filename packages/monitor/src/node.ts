export * from './node/channels.js';
export * from './node/impact.js';
export * from './node/long-term.js';
export * from './node/monitor.js';
export * from './node/parallel.js';
