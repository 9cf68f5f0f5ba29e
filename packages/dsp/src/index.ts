export type { Signal, Signals } from './batch.js';
export {
  createScattering,
  type Scattering,
  type ScatteringFeatureOptions,
  type ScatteringOptions,
  type ScatteringPath,
} from './scattering/scattering.js';
