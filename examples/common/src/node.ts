export * from './node/errors.js';
export * from './node/flags.js';
export * from './node/progress.js';
export * from './node/sheet.js';
