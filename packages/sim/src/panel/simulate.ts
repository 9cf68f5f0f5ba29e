import {
  allocateRecords,
  checkChoice,
  checkInteger,
  checkNumber,
  checkPositive,
  createRandom,
  invalidArgument,
  type Random,
  type Records,
  range,
  toRecords,
} from '@shm/core';
import { type Blow, instrument, NOISE_VOLTS, type Striker } from './response.js';
import { type ImpactLevel, PANEL, PANEL_CELLS, type PanelScene, SCENES } from './scenes.js';

/** Which panel to strike. One scene, seed and list of sensors is one instrumented panel. */
export interface PanelOptions {
  /** Default `'base'`. */
  readonly scene?: PanelScene;
  /** `[x, y]` of each sensor in mm, within 100 mm of the area. Default: one off each corner. */
  readonly sensors?: readonly (readonly number[])[];
  /** Scales noise, and the scatter of mounting, gain, pulse and temperature; 0 gives the nominal panel. Default 1. */
  readonly scatter?: number;
  readonly seed?: number;
}

/** Which hits to record. */
export interface PanelHitOptions extends PanelOptions {
  /** Default: both. */
  readonly levels?: readonly ImpactLevel[];
  /** Default: all 36. */
  readonly cells?: readonly string[];
  /** Hits of each level in each cell. Default 1. */
  readonly hits?: number;
  /** Names the series of hits: another number gives other hits on the same panel. Default 0. */
  readonly run?: number;
  /** Samples in each record, at least 128. Default 320, in which a hit has not yet rung out. */
  readonly length?: number;
}

/** Hits with all that is true of them. */
export interface PanelHits {
  readonly records: Records;
  readonly cells: string[];
  readonly levels: ImpactLevel[];
  /** Where each landed, `[x, y]` in mm. */
  readonly positions: [number, number][];
  /** In newtons. */
  readonly forces: number[];
}

/** By then a hit has decayed to a thousandth of the noise. */
const RINGING = 4096;
const MARGIN = 100;

interface Rig {
  readonly name: string;
  readonly channelCount: number;
  readonly noise: number;
  readonly strike: Striker;
}

function rigOf({ scene = 'base', sensors = PANEL.sensors, scatter = 1, seed }: PanelOptions): Rig {
  checkChoice('scene', scene, Object.keys(SCENES));
  checkNumber('scatter', scatter, 0, 10);
  if (!(sensors.length > 0))
    throw invalidArgument('sensors', sensors, 'a list of at least one [x, y]');
  for (const [i, place] of sensors.entries())
    for (const axis of [0, 1])
      checkNumber(`sensors[${i}][${axis}]`, place?.[axis], -MARGIN, PANEL.side + MARGIN);
  return {
    name: `${scene}, seed ${seed ?? 0}`,
    channelCount: sensors.length,
    noise: scatter * NOISE_VOLTS,
    strike: instrument(scene, sensors, scatter, seed),
  };
}

/** Fills `target`, shaped `[channel, sample]`, with noise and the blows, each at its own sample. */
function record(
  { strike, channelCount, noise }: Rig,
  blows: readonly (Blow & { readonly at: number })[],
  target: Float32Array | Float64Array,
  random: Random,
): void {
  const length = target.length / channelCount;
  for (const blow of blows) {
    const first = Math.floor(blow.at);
    for (const [c, volts] of strike(
      blow,
      blow.at - first,
      Math.min(RINGING, length - first),
      random,
    ).entries())
      for (let i = 0; i < volts.length; i++) target[c * length + first + i] += volts[i];
  }
  for (let i = 0; i < target.length; i++) target[i] += noise * random.normal();
}

function describe({ channelCount }: Rig): Parameters<typeof toRecords>[1] {
  return {
    sampleRate: PANEL.sampleRate,
    channels: range(channelCount).map((c) => `PZT${c + 1}`),
    units: range(channelCount).map(() => 'V'),
  };
}

/**
 * Simulates hammer hits, one to a record, at 50 kHz. Each lands at a random moment,
 * so a record's start says nothing of its place.
 * @example
 * const { records, cells } = simulatePanelHits({ scene: 'composite', levels: ['high'], hits: 3 });
 */
export function simulatePanelHits(options: PanelHitOptions = {}): PanelHits {
  const rig = rigOf(options);
  const count = checkInteger('hits', options.hits ?? 1, 1);
  const run = checkInteger('run', options.run ?? 0, 0);
  const length = checkInteger('length', options.length ?? 320, 128);
  const names = PANEL_CELLS.map(({ label }) => label);
  const cells = (options.cells ?? names).map(
    (cell, i) => PANEL_CELLS[names.indexOf(checkChoice(`cells[${i}]`, cell, names))],
  );
  const levels = (options.levels ?? (['low', 'high'] as const)).map((level, i) =>
    checkChoice(`levels[${i}]`, level, ['low', 'high']),
  );
  const data = allocateRecords(
    [count * cells.length * levels.length, rig.channelCount, length],
    true,
  );
  const size = rig.channelCount * length;
  const hits = range(count)
    .flatMap((hit) =>
      levels.flatMap((level) =>
        cells.map((cell) => ({
          cell,
          level,
          name: `${rig.name}, run ${run}, ${cell.label}, ${level}, hit ${hit + 1}`,
        })),
      ),
    )
    .map(({ cell, level, name }, i) => {
      const random = createRandom(options.seed).fork(name);
      const [x, y] = [cell.x, cell.y].map(
        (centre) => centre + PANEL.hitSpan * (random.uniform() - 0.5),
      );
      const [weakest, strongest] = PANEL.forces[level];
      const force = weakest + (strongest - weakest) * random.uniform();
      record(
        rig,
        [{ x, y, force, at: 48 + 32 * random.uniform() }],
        data.data.subarray(i * size, (i + 1) * size),
        random,
      );
      return { cell, level, name, x, y, force };
    });
  return {
    records: toRecords(data, { ...describe(rig), recording: hits.map(({ name }) => name) }),
    cells: hits.map(({ cell }) => cell.label),
    levels: hits.map(({ level }) => level),
    positions: hits.map(({ x, y }) => [x, y]),
    forces: hits.map(({ force }) => force),
  };
}

/** A blow in a continuous record: `time` in seconds, `x` and `y` in mm, and peak `force` in newtons. */
export interface TimedBlow extends Blow {
  readonly time: number;
}

/**
 * Simulates one continuous record with the given blows; with none, it is noise.
 * @param options `duration` is in seconds. Default 15, which is the paper's 750,000 samples.
 * @example
 * const run = simulatePanelRecord([{ time: 0.4, x: 60, y: 185, force: 300 }], { duration: 1 });
 */
export function simulatePanelRecord(
  blows: readonly TimedBlow[],
  options: PanelOptions & { readonly duration?: number } = {},
): Records {
  const rig = rigOf(options);
  const length = Math.ceil(checkPositive('duration', options.duration ?? 15) * PANEL.sampleRate);
  const placed = blows.map(({ time, x, y, force }, i) => ({
    at:
      checkNumber(`blows[${i}].time`, time, 0, (length - 1) / PANEL.sampleRate) * PANEL.sampleRate,
    x: checkNumber(`blows[${i}].x`, x, -MARGIN, PANEL.side + MARGIN),
    y: checkNumber(`blows[${i}].y`, y, -MARGIN, PANEL.side + MARGIN),
    force: checkNumber(`blows[${i}].force`, force, 1, 5000),
  }));
  const data = allocateRecords([1, rig.channelCount, length], true);
  record(rig, placed, data.data, createRandom(options.seed).fork(`${rig.name}, continuous`));
  return toRecords(data, describe(rig));
}
