export { simulateTower, type TowerOptions, type TowerRecords } from './simulate.js';
export {
  TOWER,
  TOWER_STATES,
  type TowerJoint,
  type TowerMode,
  type TowerSensor,
  type TowerState,
  type TowerTwin,
  towerModes,
} from './structure.js';
