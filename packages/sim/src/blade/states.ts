import { checkChoice, checkInteger, checkNumber } from '@shm/core';

/** What is wrong with a blade. */
export interface BladeDamage {
  /** The lengths in metres, up to 0.2, of up to three cracks, from the root outwards. */
  readonly cracks?: readonly number[];
  /** Added masses of 44 g, standing for ice: 0 to 3. */
  readonly masses?: number;
}

const cracks = (...centimetres: number[]): BladeDamage => ({
  cracks: centimetres.map((length) => length / 100),
});

const DAMAGE = {
  healthy: {},
  'mass 1': { masses: 1 },
  'mass 2': { masses: 2 },
  'mass 3': { masses: 3 },
  'crack 5': cracks(5),
  'crack 5-5': cracks(5, 5),
  'crack 5-5-5': cracks(5, 5, 5),
  'crack 10-5-5': cracks(10, 5, 5),
  'crack 10-10-5': cracks(10, 10, 5),
  'crack 10-10-10': cracks(10, 10, 10),
  'crack 15-10-10': cracks(15, 10, 10),
  'crack 15-15-10': cracks(15, 15, 10),
  'crack 15-15-15': cracks(15, 15, 15),
} satisfies Record<string, BladeDamage>;

/** A state of the SPADA paper's Table 1. Crack lengths are in cm. */
export type BladeState = keyof typeof DAMAGE;

/**
 * The 13 states, in the paper's order.
 * @example
 * const cracked = BLADE_STATES.filter((state) => state.startsWith('crack'));
 */
export const BLADE_STATES = Object.keys(DAMAGE) as readonly BladeState[];

/**
 * The paper's 12 temperatures, in °C.
 * @example
 * const firstMode = BLADE_TEMPERATURES.map((temperature) => bladeModes({ temperature })[0].frequency);
 */
export const BLADE_TEMPERATURES: readonly number[] = [
  -15, -10, -5, 0, 5, 10, 15, 20, 25, 30, 35, 40,
];

export function damageOf(state: BladeState | BladeDamage): Required<BladeDamage> {
  const damage: BladeDamage =
    typeof state === 'object' ? state : DAMAGE[checkChoice('state', state, BLADE_STATES)];
  checkInteger('the number of cracks', damage.cracks?.length ?? 0, 0, 3);
  return {
    cracks: (damage.cracks ?? []).map((length, i) => checkNumber(`cracks[${i}]`, length, 0, 0.2)),
    masses: checkInteger('masses', damage.masses ?? 0, 0, 3),
  };
}
