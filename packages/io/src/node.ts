export { type ConceptCondition, readConceptFile, readConceptFolder } from './node/concept.js';
export { parseFile, saveModel, writeAtomically } from './node/files.js';
export { readArrays, readRecords } from './node/read.js';
