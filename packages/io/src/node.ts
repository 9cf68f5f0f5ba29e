export { parseFile, writeAtomically } from './node/files.js';
export { readArrays, readRecords } from './node/read.js';
