import {
  checkChoice,
  checkInteger,
  checkPositive,
  invalidArgument,
  type Label,
  type RecordLayout,
  type Records,
} from '@shm/core';
import { DebouncedAlarm } from './alarm.js';
import { type Chunk, runsOf } from './chunks.js';
import { type TimedWindow, WindowCutter } from './windows.js';

/** For each record, a label or a label for each channel. `null` is undecided. */
export interface Verdicts {
  readonly labels: readonly (Label | null | readonly (Label | null)[])[];
}

/** All that streaming asks of a model. `fitMonitor` and `fitChannelDetectors` both give one. */
export interface Streamable<P extends Verdicts> {
  readonly layout: RecordLayout;
  readonly classes: readonly Label[];
  readonly healthyLabel?: Label;
  /** Must leave a record that holds NaN undecided, and not keep the samples. */
  predict(records: Records): P;
}

/** What decides, and when an alarm changes. */
export interface StreamOptions<P extends Verdicts> {
  readonly monitor: Streamable<P>;
  /** Any other label is damage. Default: the monitor's own, or else its class called `healthy`. */
  readonly healthyLabel?: Label;
  /** Samples from one window to the next. Default, and at most: the monitor's record length. */
  readonly hop?: number;
  /** Damaged windows in a row that raise an alarm. Default: as many as span three record lengths. */
  readonly raiseAfter?: number;
  /** Healthy windows in a row that clear it. The default is the same. */
  readonly clearAfter?: number;
  /** Seconds by which a chunk's `time` may miss the end of the last without being a gap. Default: half a sample. */
  readonly jitter?: number;
}

/** What one window showed. */
export interface Decision<P extends Verdicts> {
  /** In seconds, on the chunks' clock, or else from the first sample. */
  readonly start: number;
  readonly end: number;
  /** As `predict` gives it: `null` where a gap or a sensor fault left it undecided. */
  readonly label: P['labels'][number];
  /** Whether any alarm is on. */
  readonly alarm: boolean;
  /** One alarm for a monitor, and one a channel for channel detectors. */
  readonly alarms: boolean[];
  /** The indices of the alarms that this window raised or cleared. */
  readonly changed: number[];
  /** All that `predict` said of the window, as record 0: probabilities, faults and so on. */
  readonly prediction: P;
}

/** Takes chunks from a callback. */
export interface Streamer<P extends Verdicts> {
  /** The decisions on the windows that `chunk` completes. It is copied, so its memory may be used again. */
  push(chunk: Chunk): Decision<P>[];
}

function healthyLabelOf({ monitor, healthyLabel }: StreamOptions<Verdicts>): Label {
  const named = monitor.classes.find((label) => String(label).toLowerCase() === 'healthy');
  return checkChoice(
    'healthyLabel',
    healthyLabel ?? monitor.healthyLabel ?? named,
    monitor.classes,
  ) as Label;
}

/** Decides a chunk's windows one at a time, as they are asked for. */
export function lazyStreamer<P extends Verdicts>(
  options: StreamOptions<P>,
): (chunk: Chunk) => Generator<Decision<P>> {
  const monitor = options?.monitor;
  if (typeof monitor?.predict !== 'function')
    throw invalidArgument('monitor', monitor, 'a fitted monitor or channel detectors');
  const { layout } = monitor;
  const healthy = healthyLabelOf(options);
  const hop = checkInteger('hop', options.hop ?? layout.length, 1, layout.length);
  const patience = Math.ceil((2 * layout.length) / hop) + 1;
  const raiseAfter = checkInteger('raiseAfter', options.raiseAfter ?? patience, 1);
  const clearAfter = checkInteger('clearAfter', options.clearAfter ?? patience, 1);
  const cutter = new WindowCutter(
    layout,
    hop,
    checkPositive('jitter', options.jitter ?? 0.5 / layout.sampleRate),
  );
  const debounced: DebouncedAlarm[] = [];

  const decide = ({ records, start, end }: TimedWindow): Decision<P> => {
    const prediction = monitor.predict(records);
    const [label] = prediction.labels;
    const changed: number[] = [];
    const alarms = [label].flat().map((verdict, i) => {
      debounced[i] ??= new DebouncedAlarm(raiseAfter, clearAfter);
      // An undecided window is evidence of nothing: a failed sensor must not clear its alarm.
      if (verdict !== null && debounced[i].update(verdict !== healthy)) changed.push(i);
      return debounced[i].on;
    });
    return { start, end, label, alarm: alarms.includes(true), alarms, changed, prediction };
  };
  return function* (chunk) {
    for (const run of runsOf(chunk, layout))
      for (const window of cutter.cut(run)) yield decide(window);
  };
}

/**
 * Streaming for sources that call back, such as a socket or an audio worklet.
 * @example
 * const streamer = createStreamer({ monitor, hop: 512 });
 * streamer.push([signal, signal]).map(({ end }) => end); // [1.024]
 */
export function createStreamer<P extends Verdicts>(options: StreamOptions<P>): Streamer<P> {
  const decide = lazyStreamer(options);
  return { push: (chunk) => [...decide(chunk)] };
}
