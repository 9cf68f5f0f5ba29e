import { checkNumber, mapValues, range, sum } from '@shm/core';
import { type BeamMode, beamModes } from '../beam.js';
import { type BladeDamage, type BladeState, damageOf } from './states.js';

/**
 * The blade's fixed properties at 20 °C, in SI units. Length, mass and rate are the paper's.
 * @example
 * const { records } = simulateBlade({ states: ['healthy'], length: 10 * BLADE.sampleRate });
 */
export const BLADE = { length: 1.75, mass: 5, bendingStiffness: 3080, sampleRate: 1666 } as const;

// 35 elements put a node every 5 cm.
const ELEMENTS = 35;
const MODES = 8;
const CRACK_ELEMENTS = [5, 10, 17];
const MASS_NODES = [33, 28, 23];
export const SHAKER_NODE = 15;
export const SENSOR_NODES = {
  a1: 7,
  a2: 11,
  a3: 15,
  a4: 20,
  a5: 24,
  a6: 28,
  a7: 31,
  a8: 35,
} as const;

/** An accelerometer, counted from the root. */
export type BladeSensor = keyof typeof SENSOR_NODES;

/** The resin softens faster when warm, and matters more towards the thin tip. */
function softening(temperature: number, span: number): number {
  const rise = temperature - 20;
  return 1 - (0.6 + 0.8 * span) * (1e-3 * rise + 8e-6 * rise ** 2);
}

/** An open crack adds compliance to its element. */
function crackCompliance(length: number): number {
  return 0.8 * (length / 0.05) ** 1.3;
}

export interface DampedMode extends BeamMode {
  readonly damping: number;
}

/** @param looseness The clamp's compliance, as a multiple of its nominal value. */
export function solveBlade(
  state: BladeState | BladeDamage,
  temperature: number,
  looseness: number,
): DampedMode[] {
  const { cracks, masses } = damageOf(state);
  const stiffness = range(ELEMENTS).map((element) => {
    const crack = cracks[CRACK_ELEMENTS.indexOf(element)] ?? 0;
    return (
      (BLADE.bendingStiffness * softening(temperature, (element + 0.5) / ELEMENTS)) /
      (1 + crackCompliance(crack))
    );
  });
  const modes = beamModes(
    {
      length: BLADE.length,
      massPerLength: BLADE.mass / BLADE.length,
      stiffness,
      rootStiffness: (1000 * BLADE.bendingStiffness) / BLADE.length / looseness,
      pointMasses: MASS_NODES.slice(0, masses).map((node) => ({ node, mass: 0.044 })),
    },
    MODES,
  );
  // Warm resin damps more, the higher modes most; crack faces rub.
  return modes.map((mode, i) => ({
    ...mode,
    damping: 0.008 * Math.exp((0.002 + 0.0005 * i) * (temperature - 20)) * (1 + 0.3 * sum(cracks)),
  }));
}

export function checkTemperature(temperature: number): number {
  return checkNumber('temperature', temperature, -40, 70);
}

/** A mode of the blade, with unit modal mass. */
export interface BladeMode {
  /** In Hz. */
  readonly frequency: number;
  /** As a fraction of critical. */
  readonly damping: number;
  /** The deflection at each accelerometer, and at the shaker as `force`. */
  readonly shape: Readonly<Record<BladeSensor | 'force', number>>;
}

/**
 * The first eight modes of the nominal blade: the truth that recordings scatter around. Defaults:
 * healthy, at 20 °C.
 * @throws `INVALID_ARGUMENT` for an unknown state, or a temperature outside -40 to 70 °C.
 * @example
 * const hertz = bladeModes({ state: { cracks: [0.08] } }).map(({ frequency }) => frequency);
 */
export function bladeModes(
  options: { readonly state?: BladeState | BladeDamage; readonly temperature?: number } = {},
): BladeMode[] {
  return solveBlade(options.state ?? 'healthy', checkTemperature(options.temperature ?? 20), 1).map(
    ({ frequency, damping, deflection }) => ({
      frequency,
      damping,
      shape: mapValues({ ...SENSOR_NODES, force: SHAKER_NODE }, (node) =>
        deflection(node),
      ) as BladeMode['shape'],
    }),
  );
}
