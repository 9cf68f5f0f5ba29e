import {
  checkInteger,
  checkPositive,
  checkRecords,
  cutRecords,
  quantile,
  type Records,
  range,
  type Windows,
} from '@shm/core';
import { batchOf, checkFits, signalAt } from '../batch.js';

/** Options of {@link cutEvents}. Lengths count samples. */
export interface EventOptions {
  /** Of each event. */
  readonly length: number;
  /** Samples kept before the trigger. Default: an eighth of `length`. */
  readonly pretrigger?: number;
  /** The trigger level, in standard deviations of each channel's own noise. Default 8. */
  readonly threshold?: number;
  /** The trigger level in the signal's units, instead. */
  readonly level?: number;
  /** After an event, every channel must stay under the level this long before the next. Default: `length`. */
  readonly quiet?: number;
}

/** Events, with their start times, and the records that they came from. */
export interface Events extends Windows {
  /** The sample of its record at which each event triggered. */
  readonly trigger: readonly number[];
  /** Triggers too near an end of their record to give a whole event. */
  readonly incomplete: readonly { readonly record: number; readonly trigger: number }[];
}

const NOISE_SAMPLES = 50_000;

/** Marks the samples at which `signal` is beyond its trigger level. */
function markLoud(signal: Float64Array, options: EventOptions, loud: Uint8Array): void {
  const step = Math.ceil(signal.length / NOISE_SAMPLES);
  const sample = new Float64Array(Math.ceil(signal.length / step)).map((_, i) => signal[i * step]);
  const rest = quantile(sample, 0.5);
  let smallest = Infinity;
  let largest = 0;
  for (let i = 0; i < signal.length; i++) {
    const size = Math.abs(signal[i] - rest);
    if (size > 0 && size < smallest) smallest = size;
    if (size > largest) largest = size;
  }
  // The median ignores the events. Coarse converters and clean simulations make it 0, hence the floors.
  const noise = Math.max(
    1.4826 *
      quantile(
        sample.map((value) => Math.abs(value - rest)),
        0.5,
      ),
    smallest / 2,
    1e-5 * largest,
  );
  const level =
    options.level === undefined
      ? checkPositive('threshold', options.threshold ?? 8) * noise
      : checkPositive('level', options.level);
  for (let i = 0; i < signal.length; i++) if (Math.abs(signal[i] - rest) > level) loud[i] = 1;
}

/**
 * Cuts transients out of continuous records. One trigger serves all channels, so differences in
 * arrival time survive. Noise alone gives no events.
 *
 * @throws `NON_FINITE` for NaN or Infinity, and `SHAPE_MISMATCH` if an event is longer than the records.
 * @example
 * const run = toRecords([[[...new Float64Array(500), ...ringing]]], { sampleRate: 1000 });
 * cutEvents(run, { length: 512, level: 1e-3 }).trigger.length; // 1
 */
export function cutEvents(records: Records, options: EventOptions): Events {
  const batch = batchOf('records', checkRecords('records', records));
  const [count, channels] = batch.shape;
  const length = checkInteger('length', options?.length, 1);
  checkFits('an event', length, batch);
  const pretrigger = checkInteger(
    'pretrigger',
    options.pretrigger ?? Math.floor(length / 8),
    0,
    length - 1,
  );
  const quiet = checkInteger('quiet', options.quiet ?? length, 1);
  const found = range(count).flatMap((record) => {
    const loud = new Uint8Array(batch.length);
    for (const c of range(channels))
      markLoud(signalAt(batch, record * channels + c), options, loud);
    const triggers: number[] = [];
    for (let i = loud.indexOf(1), last = -Infinity; i >= 0; last = i, i = loud.indexOf(1, i + 1))
      if (i - last > quiet) triggers.push(i);
    return triggers.map((trigger) => ({ record, trigger, start: trigger - pretrigger }));
  });
  const isWhole = ({ start }: { start: number }): boolean =>
    start >= 0 && start + length <= batch.length;
  const whole = found.filter(isWhole);
  return Object.freeze({
    ...cutRecords(records, whole, length),
    trigger: whole.map(({ trigger }) => trigger),
    incomplete: found
      .filter((event) => !isWhole(event))
      .map(({ record, trigger }) => ({ record, trigger })),
  });
}
