import {
  allocateRecords,
  checkRecords,
  copySignal,
  type RecordLayout,
  type Records,
  range,
  ShmError,
} from '@shm/core';
import { bandSpectra, differentiations, gridFrequencies, type SpectrumGrid } from '@shm/generative';
import { type SensorFault, signalFault, whitenessOf } from './sensor-faults.js';

/** What records must be like. */
export type Intake = {
  readonly layout: RecordLayout;
  readonly grid: SpectrumGrid;
  /** By channel: a whiter spectrum is a dead sensor's. */
  readonly whiteness: readonly number[];
};

/** A record of another duration has a smoother or a blurred spectrum. */
const DURATION_TOLERANCE = 0.1;

/** For each of the layout's channels, its index in `records`, or -1. Names count where both have them. */
function locateChannels({ data, channels = [] }: Records, layout: RecordLayout): number[] {
  const places = new Map(channels.map((name, index) => [name, index]));
  const byName = layout.channels?.map((name) => places.get(name) ?? -1) ?? [];
  const found = byName.filter((index) => index >= 0);
  if (found.length > 0 && places.size === channels.length && new Set(found).size === found.length)
    return byName;
  if (data.shape[1] === layout.channelCount) return range(layout.channelCount);
  throw new ShmError(
    'SHAPE_MISMATCH',
    `records has ${data.shape[1]} channel(s), but the detectors have ${layout.channelCount}; name the channels as in training, or fill the missing ones with NaN`,
  );
}

/** The spectra of `records` in the layout's channel order, `[record, channel, bin]`, and the channels that failed. */
export function takeIn(
  records: Records,
  { layout, grid, whiteness }: Intake,
): { spectra: Float32Array; faults: SensorFault[] } {
  const [count, given, length] = checkRecords('records', records).data.shape;
  const wanted = (layout.length * records.sampleRate) / layout.sampleRate;
  if (Math.abs(length / wanted - 1) > DURATION_TOLERANCE) {
    throw new ShmError(
      'SHAPE_MISMATCH',
      `records has a length of ${length} samples, but the detectors need ${Math.round(wanted)} at its rate; cut it with windowRecords`,
    );
  }
  const places = locateChannels(records, layout);
  const read = (i: number, signal: Float64Array): Float64Array => {
    copySignal(
      records.data,
      Math.floor(i / places.length) * given + places[i % places.length],
      signal,
    );
    return signal;
  };
  const scratch = new Float64Array(length);
  const kinds = range(count * places.length).map((i) =>
    places[i % places.length] < 0 ? 'missing' : signalFault(read(i, scratch)),
  );
  let { data } = records;
  if (given !== places.length || places.some((place, c) => place !== c) || kinds.some(Boolean)) {
    data = allocateRecords([count, places.length, length], false);
    for (const [i, kind] of kinds.entries()) if (!kind) data.data.set(read(i, scratch), i * length);
  }
  const units = places.map((place, c) => records.units?.[place] || layout.units?.[c] || '');
  const spectra = bandSpectra({ data, sampleRate: records.sampleRate, units }, grid)
    .data as Float32Array;
  const [orders, logFrequencies] = [
    units.map(differentiations),
    gridFrequencies(grid).map(Math.log),
  ];
  const faults = kinds.flatMap((kind, i): SensorFault[] => {
    const channel = i % places.length;
    const isSound =
      !kind &&
      whitenessOf(
        spectra.subarray(i * grid.bins, (i + 1) * grid.bins),
        logFrequencies,
        orders[channel],
      ) <= whiteness[channel];
    return isSound
      ? []
      : [{ record: Math.floor(i / places.length), channel, kind: kind ?? 'dead' }];
  });
  return { spectra, faults };
}
