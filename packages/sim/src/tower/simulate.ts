import {
  allocateRecords,
  checkChoice,
  checkInteger,
  checkNumber,
  createRandom,
  type Random,
  type Records,
  range,
  standardDeviation,
  toRecords,
} from '@shm/core';
import { synthesise } from '../synthesis.js';
import {
  checkState,
  fixityFactors,
  looseFixity,
  solveTower,
  storeyOf,
  TOWER,
  TOWER_STATES,
  type TowerMode,
  type TowerSensor,
  type TowerState,
  type TowerTwin,
} from './structure.js';

/** What to record. */
export interface TowerOptions {
  /** Default `measured`. */
  readonly twin?: TowerTwin;
  /** Default: healthy and the five single loose joints. */
  readonly states?: readonly TowerState[];
  /** Recordings of each state. Default 20. */
  readonly recordings?: number;
  /** Samples in a recording, at 30 Hz. Default 300; at most 2^22. */
  readonly length?: number;
  /** Default `acceleration`. Displacement stands for a camera. */
  readonly quantity?: 'acceleration' | 'displacement';
  /** Scales sensor noise and the scatter between recordings; 0 gives the nominal tower. Default 1, at most 2. */
  readonly scatter?: number;
  readonly seed?: number;
}

/** Recordings, and the truth about each. */
export interface TowerRecords {
  readonly records: Records;
  /** `healthy`, or the loose joints, as in `base+P3`. */
  readonly labels: string[];
  /** The sensors nearest to each record's loose joints. */
  readonly damage: TowerSensor[][];
}

/** The floor that the double pendulum hangs from, and its force in newtons, root mean square. */
const [DRIVEN, FORCE] = [1, 0.3];
/** A loose joint's fixity lies this far either side of the average. */
const SEVERITY_RANGE = 0.15;
/** The measured twin's standard deviations between recordings, and noise as a share of each channel's own. */
const SCATTER = {
  temperature: 2,
  fixity: 0.01,
  damping: 0.1,
  level: 0.3,
  swing: 0.1,
  gain: 0.05,
  acceleration: 0.1,
  displacement: 0.005,
};
/** Acrylic's loss of modulus for each degree. The lower, submerged half follows the air less. */
const SOFTENING = [0.002, 0.002, 0.005, 0.005];

/** The pendulum's force: strongest near its swing, and falling above it. */
function pendulum(frequency: number, swing: number): number {
  return (
    (1 + 1.5 * Math.exp(-(((frequency - swing) / 0.8) ** 2))) / Math.sqrt(1 + (frequency / 8) ** 2)
  );
}

/** The spectrum of one floor's motion: its displacement, differentiated twice if `accelerating`. */
function sway(
  force: Float64Array,
  binWidth: number,
  modes: readonly TowerMode[],
  floor: number,
  accelerating: boolean,
): Float64Array {
  const motion = new Float64Array(force.length);
  for (let i = 2; i < force.length; i += 2) {
    const hertz = (i / 2) * binWidth;
    let re = 0;
    let im = 0;
    for (const { frequency, damping, shape } of modes) {
      const elastic = frequency * frequency - hertz * hertz;
      const viscous = 2 * damping * frequency * hertz;
      const size = (shape[floor] * shape[DRIVEN]) / (elastic * elastic + viscous * viscous);
      re += size * elastic;
      im -= size * viscous;
    }
    const scale = accelerating ? -hertz * hertz : 1 / (4 * Math.PI ** 2);
    motion[i] = scale * (force[i] * re - force[i + 1] * im);
    motion[i + 1] = scale * (force[i] * im + force[i + 1] * re);
  }
  return motion;
}

type Settings = Required<Pick<TowerOptions, 'twin' | 'length' | 'quantity' | 'scatter'>>;

function record(
  state: TowerState,
  { twin, length, quantity, scatter }: Settings,
  random: Random,
): Float64Array[] {
  const spread = twin === 'measured' ? scatter : 0;
  const deviation = (kind: keyof typeof SCATTER): number =>
    spread * SCATTER[kind] * random.normal();
  const warming = deviation('temperature');
  const modes = solveTower(twin, state, {
    fixity: fixityFactors((joint) =>
      state.includes(joint)
        ? looseFixity(joint) + scatter * SEVERITY_RANGE * (2 * random.uniform() - 1)
        : Math.exp(deviation('fixity')),
    ),
    modulus: SOFTENING.map((rate) => 1 - rate * warming),
  }).map((mode) => ({ ...mode, damping: mode.damping * Math.exp(deviation('damping')) }));
  // The response is periodic in this size, which leaves room for the first mode to forget the start.
  const size = 2 ** Math.ceil(Math.log2(length + 700));
  const binWidth = TOWER.sampleRate / size;
  const level = (FORCE * Math.exp(deviation('level'))) / Math.sqrt(size / 2);
  const swing = 3 * Math.exp(deviation('swing'));
  const force = new Float64Array(size);
  for (let i = 2; i < size; i += 2) {
    const amplitude = level * (twin === 'measured' ? pendulum((i / 2) * binWidth, swing) : 1);
    force[i] = amplitude * random.normal();
    force[i + 1] = amplitude * random.normal();
  }
  return TOWER.sensors.map((_, floor) => {
    const signal = synthesise(
      sway(force, binWidth, modes, floor, quantity === 'acceleration'),
      size,
      length,
    );
    const [gain, noise] = [
      Math.exp(deviation('gain')),
      spread * SCATTER[quantity] * standardDeviation(signal),
    ];
    for (let i = 0; i < length; i++) signal[i] = gain * (signal[i] + noise * random.normal());
    return signal;
  });
}

/**
 * Simulates recordings of the tower, state by state. A recording depends only on the seed, its
 * twin, state and number. Samples are float32, in m/s² or m.
 * @throws `INVALID_ARGUMENT` for an option out of range, and `LIMIT_EXCEEDED` above 2^31 samples.
 * @example
 * const { records, labels } = simulateTower({ states: [[], ['P2', 'P4']], recordings: 1 });
 * labels; // ['healthy', 'P2+P4']
 */
export function simulateTower(options: TowerOptions = {}): TowerRecords {
  const settings: Settings = {
    twin: checkChoice('twin', options.twin ?? 'measured', ['ideal', 'measured']),
    length: checkInteger('length', options.length ?? TOWER.length, 2, 2 ** 22),
    quantity: checkChoice('quantity', options.quantity ?? 'acceleration', [
      'acceleration',
      'displacement',
    ]),
    scatter: checkNumber('scatter', options.scatter ?? 1, 0, 2),
  };
  const { sensors, sampleRate } = TOWER;
  const count = checkInteger('recordings', options.recordings ?? 20, 1);
  const given = (options.states ?? TOWER_STATES).map(checkState);
  const data = allocateRecords([given.length * count, sensors.length, settings.length], true);
  const states = given.flatMap((state) => range(count).map(() => state));
  const labels = states.map((state) => state.join('+') || 'healthy');
  const recording = labels.map(
    (label, i) => `${label}, ${settings.twin}, seed ${options.seed ?? 0}, run ${(i % count) + 1}`,
  );
  const random = createRandom(options.seed);
  for (const [r, state] of states.entries()) {
    for (const [c, signal] of record(state, settings, random.fork(recording[r])).entries())
      data.data.set(signal, (r * sensors.length + c) * settings.length);
  }
  const units = sensors.map(() => (settings.quantity === 'acceleration' ? 'm/s²' : 'm'));
  return {
    records: toRecords(data, { sampleRate, channels: sensors, units, recording }),
    labels,
    damage: states.map((state) =>
      sensors.filter((_, floor) => state.map(storeyOf).includes(floor)),
    ),
  };
}
