export { estimateWaveSpeed, locateByArrival, type SensorOptions } from './arrival-time.js';
export {
  fitImpactLocator,
  type ImpactBase,
  type ImpactBaseOptions,
  type ImpactEvidence,
  type ImpactLocatorOptions,
  pretrainImpacts,
} from './fit.js';
export { alignHits } from './framing.js';
export type { Cell, ChannelTiming, Hits } from './hits.js';
export type { Impact, ImpactLocator } from './locator.js';
export {
  decodeImpactBase,
  decodeImpactLocator,
  encodeImpactBase,
  encodeImpactLocator,
} from './storage.js';
