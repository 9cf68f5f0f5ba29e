import { checkChoice, invalidArgument, range, sum } from '@shm/core';
import { EigenvalueDecomposition } from 'ml-matrix';

/** An accelerometer, counted from the lowest floor. */
export type TowerSensor = 'P1' | 'P2' | 'P3' | 'P4';
/** The bolts at the foot of the tower, or those under a floor. */
export type TowerJoint = 'base' | TowerSensor;
/** The joints that are loose; none for the healthy tower. */
export type TowerState = readonly TowerJoint[];
/** The finite-element model as drawn, or the tower as built. */
export type TowerTwin = 'ideal' | 'measured';

/**
 * The four-storey acrylic frame, in SI units. Each storey has four columns, and a plate on top.
 * @example
 * const { records } = simulateTower({ states: [[]], length: 60 * TOWER.sampleRate });
 */
export const TOWER = {
  sampleRate: 30,
  length: 300,
  sensors: ['P1', 'P2', 'P3', 'P4'],
  modulus: 2.94e9,
  density: 1190,
  /** The columns of each storey, from the ground. With the plates they come to 1.70 m. */
  heights: [0.4, 0.4, 0.43, 0.43],
  column: { width: 0.05, thickness: 0.005 },
  plate: { side: 0.15, thickness: 0.01 },
} as const;

const JOINTS: TowerState = ['base', ...TOWER.sensors];

/**
 * Healthy, then each of the five joints loose by itself.
 * @example
 * const firstMode = TOWER_STATES.map((state) => towerModes({ state })[0].frequency);
 */
export const TOWER_STATES: readonly TowerState[] = [[], ...JOINTS.map((joint) => [joint])];

/** The share of its fixity that a loose joint keeps, on average. */
export const looseFixity = (joint: TowerJoint): number => (joint === 'base' ? 0.55 : 0.45);
const GRAVITY = 9.81;

/** What the drawing gets wrong: softer sheet, uneven columns, bolted joints, fittings and weight. */
const BUILDS = {
  ideal: {
    rigidity: [1, 1, 1, 1],
    fixity: 1,
    fittings: [0, 0, 0, 0],
    gravity: 0,
    damping: 0.015,
    friction: 0,
  },
  measured: {
    rigidity: [0.95, 1.02, 0.93, 0.99],
    fixity: 0.95,
    fittings: [0.03, 0.07, 0.03, 0.03],
    gravity: GRAVITY,
    damping: 0.02,
    friction: 0.03,
  },
};

/** A sway mode of unit modal mass. */
export interface TowerMode {
  /** In Hz. */
  readonly frequency: number;
  readonly damping: number;
  /** The deflection of each floor. */
  readonly shape: readonly number[];
}

/** How one recording's tower departs from its twin's nominal one, as factors. */
export interface Departure {
  /** Of the fixity of each joint, in the order base, P1 to P4. */
  readonly fixity: readonly number[];
  /** Of each storey's modulus. */
  readonly modulus: readonly number[];
}

/** The distinct joints of `state`, from the ground up. */
export function checkState(state: TowerState): TowerState {
  if (!Array.isArray(state))
    throw invalidArgument('a state', state, "a list of loose joints, such as [] or ['P2', 'P4']");
  for (const joint of state) checkChoice('a joint', joint, JOINTS);
  return JOINTS.filter((joint) => state.includes(joint));
}

export function fixityFactors(factorOf: (joint: TowerJoint) => number): number[] {
  return JOINTS.map(factorOf);
}

/** A beam element between floors that do not turn, with its end springs condensed out. Fixity 1 is welded, 0 pinned. */
function swayStiffness(rigidity: number, height: number, foot: number, head: number): number {
  return (((12 * rigidity) / height ** 3) * (foot + head + foot * head)) / (4 - foot * head);
}

export function solveTower(twin: TowerTwin, state: TowerState, departure: Departure): TowerMode[] {
  const build = BUILDS[twin];
  const { heights, column, plate, density } = TOWER;
  const columnMasses = heights.map(
    (height) => 4 * density * column.width * column.thickness * height,
  );
  const masses = columnMasses.map(
    (below, i) =>
      density * plate.side ** 2 * plate.thickness +
      build.fittings[i] +
      (below + (columnMasses[i + 1] ?? 0)) / 2,
  );
  const springs = heights.map((height, i) => {
    const modulus = TOWER.modulus * build.rigidity[i] * departure.modulus[i];
    const rigidity = (4 * modulus * column.width * column.thickness ** 3) / 12;
    const [foot, head] = [i === 0 ? departure.fixity[0] : 1, departure.fixity[i + 1]].map(
      (factor) => Math.min(factor * build.fixity, 1),
    );
    return (
      swayStiffness(rigidity, height, foot, head) - (build.gravity * sum(masses.slice(i))) / height
    );
  });
  const stiffness = (i: number, j: number): number =>
    i === j
      ? springs[i] + (springs[i + 1] ?? 0)
      : Math.abs(i - j) === 1
        ? -springs[Math.max(i, j)]
        : 0;
  const floors = range(heights.length);
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(
    floors.map((i) => floors.map((j) => stiffness(i, j) / Math.sqrt(masses[i] * masses[j]))),
    { assumeSymmetric: true },
  );
  return realEigenvalues.map((square, mode) => {
    const shape = floors.map((i) => eigenvectorMatrix.get(i, mode) / Math.sqrt(masses[i]));
    // A loose joint rubs, and damps a mode by the share of strain energy in its storey.
    const shares = state
      .map(storeyOf)
      .map((i) => (springs[i] * (shape[i] - (shape[i - 1] ?? 0)) ** 2) / square);
    return {
      frequency: Math.sqrt(square) / (2 * Math.PI),
      damping: build.damping + build.friction * sum(shares),
      shape,
    };
  });
}

/** The storey whose columns a joint holds, which is also the index of its nearest sensor. */
export function storeyOf(joint: TowerJoint): number {
  return Math.max(JOINTS.indexOf(joint) - 1, 0);
}

/**
 * The four modes of the nominal tower, lowest first. Defaults: the ideal twin, healthy.
 * @example
 * const [{ frequency, damping, shape }] = towerModes({ twin: 'measured', state: ['base'] });
 */
export function towerModes(
  options: { readonly twin?: TowerTwin; readonly state?: TowerState } = {},
): TowerMode[] {
  const state = checkState(options.state ?? []);
  return solveTower(checkChoice('twin', options.twin ?? 'ideal', ['ideal', 'measured']), state, {
    fixity: fixityFactors((joint) => (state.includes(joint) ? looseFixity(joint) : 1)),
    modulus: TOWER.heights.map(() => 1),
  });
}
