export { type ConvCvaeOptions, fitConvCvae } from './cvae/fit.js';
export type { ConvCvae, Recipe } from './cvae/model.js';
export {
  type CvaeTerm,
  cvaeTerms,
  divergenceLoss,
  envelopeLoss,
  type Reconstruction,
  spectrumLoss,
  waveformLoss,
  waveletLoss,
} from './cvae/terms.js';
export * from './expansion/index.js';
export {
  crossClassification,
  type LabelledRecords,
  residualCorrelation,
  velocityChange,
  waveformSimilarity,
} from './fidelity/checks.js';
export { decodeGenerator, encodeGenerator } from './storage.js';
export type { DamageGenerator, GenerateOptions, Scope } from './waves/generator.js';
export type { GeneratorData } from './waves/measurements.js';
export { fitResidualGenerator } from './waves/residual.js';
