import { range } from '@shm/core';
import type { StiffenedPlate, StiffenerPair } from './modes.js';

/**
 * The monitored area of every scene. Lengths are in mm from its lower left corner.
 *
 * @example
 * const [weakest, strongest] = PANEL.forces.high; // 220 and 500
 */
export const PANEL = {
  side: 240,
  cellSide: 40,
  /** Hits fall uniformly in a square of this side, in the middle of their cell. */
  hitSpan: 28,
  sampleRate: 50_000,
  /** Where the four discs are meant to be. */
  sensors: [
    [-15, -15],
    [255, -15],
    [255, 255],
    [-15, 255],
  ],
  /** The range of peak force in each level, in newtons. */
  forces: { low: [40, 180], high: [220, 500] },
} as const;

/** A hammer's peak force is below or above 200 N. */
export type ImpactLevel = keyof typeof PANEL.forces;

/**
 * The 36 cells, with their centres in mm. Letters count along x, and digits along y.
 *
 * @example
 * PANEL_CELLS[7]; // { label: 'B2', x: 60, y: 60 }
 */
export const PANEL_CELLS: readonly {
  readonly label: string;
  readonly x: number;
  readonly y: number;
}[] = range(36).map((i) => ({
  label: `${'ABCDEF'[i % 6]}${1 + Math.floor(i / 6)}`,
  x: PANEL.cellSide * ((i % 6) + 0.5),
  y: PANEL.cellSide * (Math.floor(i / 6) + 0.5),
}));

/** The base area, one like it, one with other stiffeners, and a carbon-epoxy panel. */
export type PanelScene = 'base' | 'similar' | 'different' | 'composite';

export interface Scene {
  readonly plate: StiffenedPlate;
  /** The middle of the monitored area, in metres from that of the plate. */
  readonly centre: readonly [number, number];
  /** The material's damping ratio. */
  readonly damping: number;
}

/** A blade of rectangular section on one face of the skin. */
function blades(
  axis: 0 | 1,
  offset: number,
  height: number,
  width: number,
  [young, shear, density]: readonly number[],
): StiffenerPair {
  return {
    axis,
    offset,
    bending: (young * width * height ** 3) / 3,
    torsion: (shear * height * width ** 3) / 3,
    massPerLength: density * width * height,
  };
}

const ALUMINIUM = [71e9, 27e9, 2780];
const CARBON = [90e9, 12e9, 1560];

function metal(
  sides: [number, number],
  thickness: number,
  stiffeners: StiffenerPair[],
): StiffenedPlate {
  const rigidity = (ALUMINIUM[0] * thickness ** 3) / (12 * (1 - 0.33 ** 2));
  return {
    sides,
    thickness,
    massPerArea: ALUMINIUM[2] * thickness,
    rigidity: { x: rigidity, y: rigidity, mixed: rigidity },
    stiffeners,
  };
}

const stringers = (offset: number): StiffenerPair => blades(0, offset, 0.018, 0.002, ALUMINIUM);
const frames = (offset: number): StiffenerPair => blades(1, offset, 0.025, 0.002, ALUMINIUM);

/** As in the paper, two stringers cross the base area, and its nearest frame is 50 mm outside. */
export const SCENES: Readonly<Record<PanelScene, Scene>> = {
  base: {
    plate: metal([0.6, 0.5], 0.0012, [stringers(0.07), frames(0.2)]),
    centre: [0.03, 0.008],
    damping: 0.01,
  },
  similar: {
    plate: metal([0.62, 0.48], 0.00123, [stringers(0.07), frames(0.205)]),
    centre: [0.035, 0.003],
    damping: 0.012,
  },
  different: {
    plate: metal([0.56, 0.52], 0.0012, [stringers(0.055), frames(0.085)]),
    centre: [-0.012, 0.02],
    damping: 0.012,
  },
  composite: {
    plate: {
      sides: [0.6, 0.48],
      thickness: 0.0009,
      massPerArea: CARBON[2] * 0.0009,
      rigidity: { x: 5.83, y: 1.86, mixed: 2.37 },
      stiffeners: [blades(1, 0.06, 0.02, 0.003, CARBON)],
    },
    centre: [0.015, -0.02],
    damping: 0.015,
  },
};
