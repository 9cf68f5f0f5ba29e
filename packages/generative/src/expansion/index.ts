export { type ConvolutionForm, convolveSpectra } from './convolution.js';
export { createHybridDatabase, type DatabaseOptions, type HybridDatabase } from './database.js';
export type { DamageRecords, Domain } from './examples.js';
export {
  DEFAULT_MIX,
  type Expansion,
  type Hybrid,
  type HybridOptions,
  type HybridSource,
  type Mix,
} from './hybrids.js';
export {
  classifyByPrototype,
  type DomainSimilarity,
  domainSimilarity,
  prototypeSimilarity,
} from './similarity.js';
export { bandSpectra, differentiations, gridFrequencies, type SpectrumGrid } from './spectra.js';
