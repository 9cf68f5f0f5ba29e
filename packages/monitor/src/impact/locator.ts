import { restoreScene, type SceneState } from '@shm/adapt';
import {
  argmax,
  checkLayout,
  checkRecords,
  firstNonFinite,
  isConstant,
  type Label,
  type RecordLayout,
  type Records,
  range,
} from '@shm/core';
import { type ArrivalMap, arrivalEvidence } from './arrival-map.js';
import { type Capture, capturesOf } from './channels.js';
import { findHits } from './detection.js';
import { fieldEvidence } from './field/evidence.js';
import type { Field } from './field/fit.js';
import { type Burst, burstOf, type Framing, peakOf, RINGING } from './framing.js';
import { gridOver, type Point, spacingOf } from './geometry.js';
import { type Cell, type ChannelTiming, centresOf } from './hits.js';
import { graderOf, type LevelModel } from './levels/grader.js';
import { bandLevels } from './levels/spectrum.js';
import { networkEvidence } from './network.js';
import { type Belief, combine } from './posterior.js';

/** One impact. If any channel is `unusable`, its cell and level are null and its numbers NaN. */
export interface Impact<C extends Label = Label, E extends Label = Label> {
  /** The index of the record that holds it. */
  readonly record: number;
  /** When it reached the nearest sensor, in seconds: from the record's start, or on the clock of its `time` or `startTimes`. */
  readonly time: number;
  readonly cell: C | null;
  /** For each cell, in the order of the locator's `area`. */
  readonly probabilities: number[];
  /** In mm. */
  readonly x: number;
  /** In mm. */
  readonly y: number;
  /** Null if the locator knows no levels. */
  readonly level: E | null;
  /** In the order of the locator's `levels`. */
  readonly levelProbabilities: number[];
  /** Channels that reached the end of their range. They still count, but the level may read low. */
  readonly clipped: number[];
  /** Channels with a gap, or that have gone flat since the calibration. */
  readonly unusable: number[];
}

/** What records must share with those that were fitted on. Their length is free. */
export type Sensing = Omit<RecordLayout, 'length'>;

/** All that a locator is made of. Plain data. */
export type LocatorState<C extends Label, E extends Label> = {
  readonly area: readonly Cell<C>[];
  readonly sensing: Sensing;
  readonly framing: Framing;
  /** Where the calibration hits were said to be. */
  readonly points: readonly Point[];
  /** The least swing that can be an impact. */
  readonly faintest: number;
  /** Channels that were flat throughout the calibration. */
  readonly flatChannels: readonly number[];
  readonly field?: Field;
  readonly arrivals?: ArrivalMap;
  readonly network?: { readonly state: SceneState<C>; readonly trust: number };
  readonly levels?: LevelModel<E>;
};

/** A fitted, immutable impact locator. */
export interface ImpactLocator<C extends Label = Label, E extends Label = Label> {
  readonly area: readonly Cell<C>[];
  /** The energy levels that it tells apart; empty if it was given fewer than two. */
  readonly levels: readonly E[];
  readonly state: LocatorState<C, E>;
  /**
   * Finds and locates every impact in continuous records, in order of time. Noise gives none.
   * @throws `SHAPE_MISMATCH` or `SAMPLE_RATE_MISMATCH` if the sensors differ from the calibration's.
   */
  locate(records: Records, options?: ChannelTiming): Impact<C, E>[];
  /** Locates records that are known to hold one hit each: exactly one result for each record. */
  identify(records: Records, options?: ChannelTiming): Impact<C, E>[];
}

export function checkSensing(
  name: string,
  records: Records,
  sensing: Sensing,
  owner: string,
): Records {
  checkLayout(
    name,
    records,
    { ...sensing, length: checkRecords(name, records).data.shape[2] },
    owner,
  );
  return records;
}

/** A converter at the end of its range repeats one value, which a wave's crest does not. */
function isClipped(signal: Float64Array): boolean {
  const peak = peakOf(signal, 0);
  let count = 0;
  for (let i = 0; i < signal.length; i++) if (Math.abs(signal[i]) === peak) count++;
  return peak > 0 && count >= 3;
}

function believer<C extends Label>({
  area,
  points,
  framing,
  field,
  arrivals,
  network,
}: LocatorState<C, Label>): (burst: Burst) => Belief {
  const centres = centresOf(area);
  const spacing = spacingOf(centres);
  // Where waves are far shorter than the grid's pitch, only the centres themselves can match a repeated hit.
  const places = [...gridOver(centres, spacing / 2), ...centres];
  const sources = [
    field && fieldEvidence(field, points, places, spacing, framing),
    arrivals && arrivalEvidence(arrivals, points, places, spacing, framing),
    network &&
      networkEvidence(restoreScene(network.state), network.trust, area, places, spacing, framing),
  ];
  return combine(
    sources.filter((source) => source !== undefined),
    places,
    centres,
    spacing,
  );
}

export function createLocator<C extends Label, E extends Label>(
  state: LocatorState<C, E>,
): ImpactLocator<C, E> {
  const { area, sensing, framing } = state;
  const levels = state.levels?.classes ?? [];
  const grader = state.levels && graderOf(state.levels);
  const window = RINGING * framing.length * framing.step;
  let believe: ((burst: Burst) => Belief) | undefined;

  const judge = (signals: readonly Float64Array[], start: number, record: number): Impact<C, E> => {
    const channels = range(signals.length);
    const unusable = channels.filter(
      (c) =>
        firstNonFinite(signals[c]) >= 0 ||
        (isConstant(signals[c]) && !state.flatChannels.includes(c)),
    );
    const burst = burstOf(
      signals.map((signal, c) =>
        unusable.includes(c) || state.flatChannels.includes(c) ? signal.fill(0) : signal,
      ),
    );
    const facts = {
      record,
      time: start + burst.onset / sensing.sampleRate,
      clipped: channels.filter((c) => isClipped(signals[c])),
      unusable,
    };
    if (unusable.length > 0)
      return {
        ...facts,
        cell: null,
        probabilities: area.map(() => Number.NaN),
        x: Number.NaN,
        y: Number.NaN,
        level: null,
        levelProbabilities: levels.map(() => Number.NaN),
      };
    believe ??= believer(state);
    const { cell, ...place } = believe(burst);
    const levelProbabilities = grader?.(bandLevels(burst, framing)) ?? [];
    return {
      ...facts,
      cell: area[cell].label,
      ...place,
      level: levels[argmax(levelProbabilities)] ?? null,
      levelProbabilities,
    };
  };
  const each = (
    records: Records,
    timing: ChannelTiming,
    work: (capture: Capture, record: number) => Impact<C, E>[],
  ): Impact<C, E>[] =>
    Array.from(
      capturesOf(checkSensing('records', records, sensing, 'the locator'), timing),
      work,
    ).flat();

  return Object.freeze({
    area: Object.freeze(area),
    levels: Object.freeze(levels),
    state,
    identify: (records: Records, timing: ChannelTiming = {}) =>
      each(records, timing, ({ signals, start }, record) => [judge(signals, start, record)]),
    locate: (records: Records, timing: ChannelTiming = {}) =>
      each(records, timing, ({ signals, start }, record) => {
        const found = findHits(signals, window, state.faintest);
        const extra = window * ((state.field?.stretch ?? 1) - 1);
        return found.map(([from, to], i) =>
          judge(
            signals.map((signal) =>
              signal.slice(
                from,
                Math.min(to + extra, (found[i + 1]?.[0] ?? Infinity) + window / 8),
              ),
            ),
            start + from / sensing.sampleRate,
            record,
          ),
        );
      }),
  });
}
