export { type BladeOptions, simulateBlade } from './blade/simulate.js';
export {
  BLADE_STATES,
  BLADE_TEMPERATURES,
  type BladeDamage,
  type BladeState,
} from './blade/states.js';
export { BLADE, type BladeMode, type BladeSensor, bladeModes } from './blade/structure.js';
