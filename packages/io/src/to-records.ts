import {
  allocateRecords,
  checkSampleRate,
  copySignal,
  describeShape,
  findChannels,
  flatten,
  groupBy,
  invalidArgument,
  type NumericArray,
  type Records,
  range,
  ShmError,
  selectChannels,
  sizeOf,
  toRecords,
} from '@shm/core';
import ndarray from 'ndarray';
import type { Channel, Contents, ReadOptions } from './contents.js';
import { rateOf, rateOfStep, timeScale } from './time-axis.js';

/** What an axis of a stored array runs over. */
export type Axis = 'record' | 'channel' | 'sample';

/** How to make `Records` of a file. */
export interface RecordsReadOptions extends ReadOptions {
  /** In Hz. Needed where the file states none; refused if the file states another. */
  readonly sampleRate?: number;
  /** The channels to keep, by name or index, in this order. */
  readonly channels?: readonly (string | number)[];
  /** npz, MAT and HDF5: the array that holds the signals, by default the largest. LVM: the segment. */
  readonly variable?: string;
  /** npy, npz and MAT: what each axis runs over. Default: samples run along the longest. */
  readonly axes?: readonly Axis[];
}

const RATE_NAME = /(^|\.)(fs|sr|sampl(e|ing)_?(rate|freq(uency)?))(_?hz)?$/i;
const STEP_NAME = /(^|\.)(dt|delta_?t|sampl(e|ing)_?(interval|period))$/i;

const ambiguous = (message: string): ShmError => new ShmError('AMBIGUOUS_FILE', message);
const listed = (names: readonly (string | undefined)[]): string =>
  names.slice(0, 12).join(', ') + (names.length > 12 ? ', …' : '');
const isVector = ({ shape }: NumericArray): boolean =>
  shape.filter((extent) => extent > 1).length <= 1;

function settleRate(stated: number | undefined, options: RecordsReadOptions): number {
  if (stated && options.sampleRate)
    checkSampleRate('the file', stated, options.sampleRate, 'the sampleRate option');
  const rate = options.sampleRate ?? stated;
  if (rate === undefined)
    throw ambiguous('it states no sample rate and has no time column; give sampleRate');
  return rate;
}

function fromChannels(all: readonly Channel[], options: RecordsReadOptions): Records {
  const channels = options.channels
    ? findChannels(
        options.channels,
        all.length,
        all.map(({ name }) => name ?? ''),
      ).map((c) => all[c])
    : all;
  if (channels.length === 0) throw new ShmError('NOT_ENOUGH_DATA', 'it holds no time signals');
  const kinds = groupBy(
    channels,
    ({ samples, sampleRate }) =>
      `${samples.size} samples${sampleRate ? ` at ${sampleRate} Hz` : ''}`,
  );
  if (kinds.size > 1) {
    const described = [...kinds].map(
      ([kind, members]) => `${listed(members.map(({ name }) => name))}: ${kind}`,
    );
    throw ambiguous(
      `its channels differ (${described.slice(0, 6).join('; ')}); choose some with channels`,
    );
  }
  const [{ samples, sampleRate, start }] = channels;
  const data = allocateRecords(
    [1, channels.length, samples.size],
    channels.every((channel) => channel.samples.data instanceof Float32Array),
  );
  for (const [c, channel] of channels.entries()) {
    copySignal(channel.samples, 0, data.data.subarray(c * samples.size, (c + 1) * samples.size));
  }
  const given = (field: 'name' | 'unit'): string[] | undefined =>
    channels.some((channel) => channel[field])
      ? channels.map((channel) => channel[field] ?? '')
      : undefined;
  return toRecords(data, {
    sampleRate: settleRate(sampleRate, options),
    channels: given('name'),
    units: given('unit'),
    time: start === undefined ? undefined : [start],
  });
}

/** The array as `[record, channel, sample]`. */
function arrange(
  name: string,
  { data, shape, stride, offset }: NumericArray,
  axes?: readonly Axis[],
): NumericArray {
  let places: number[];
  if (axes) {
    places = (['record', 'channel', 'sample'] as const).map((axis) => axes.indexOf(axis));
    if (
      axes.length !== shape.length ||
      places[2] < 0 ||
      places.filter((place) => place >= 0).length !== axes.length
    ) {
      throw invalidArgument(
        'axes',
        axes.join(),
        `a different one of record, channel and sample for each axis of ${describeShape(shape)}, sample among them`,
      );
    }
  } else {
    const sample = shape.indexOf(Math.max(...shape));
    if (shape.length > 3 || shape.lastIndexOf(shape[sample]) !== sample) {
      throw ambiguous(
        `${name} is shaped ${describeShape(shape)}, which does not show where the samples run; give axes`,
      );
    }
    const others = range(shape.length).filter((axis) => axis !== sample);
    // MATLAB's habit is [sample, channel, record], and NumPy's the reverse.
    const [channel = -1, record = -1] = sample === 0 ? others : others.reverse();
    places = [record, channel, sample];
  }
  return ndarray(
    data,
    places.map((axis) => shape[axis] ?? 1),
    places.map((axis) => stride[axis] ?? 0),
    offset,
  );
}

function textList({ texts }: Contents, pattern: RegExp, count: number): string[] | undefined {
  const list = [...(texts ?? [])]
    .filter(([name]) => pattern.test(name.replace(/\{\d+\}$/, '')))
    .flatMap(([, text]) => text);
  return list.length === count ? list : undefined;
}

function fromArrays(contents: Contents, options: RecordsReadOptions): Records {
  const entries = [...contents.arrays];
  const { variable } = options;
  if (variable !== undefined && !contents.arrays.has(variable)) {
    throw invalidArgument('variable', variable, `one of ${listed(entries.map(([name]) => name))}`);
  }
  const scaleOf = (name: string): number | undefined =>
    timeScale(name.slice(name.lastIndexOf('.') + 1));
  const clocks = entries.filter(
    ([name, array]) => name !== variable && isVector(array) && scaleOf(name),
  );
  const candidates = entries.filter((entry) =>
    variable ? entry[0] === variable : !clocks.includes(entry) && !/\.(re|im)$/.test(entry[0]),
  );
  const size = candidates.reduce((largest, [, array]) => Math.max(largest, sizeOf(array.shape)), 0);
  const chosen = candidates.filter(([, array]) => sizeOf(array.shape) === size);
  if (size < 2) throw new ShmError('NOT_ENOUGH_DATA', 'it holds no real array of samples');
  if (chosen.length > 1 && !chosen.every(([, array]) => isVector(array))) {
    throw ambiguous(
      `it holds several arrays of one size (${listed(chosen.map(([name]) => name))}); name one with variable`,
    );
  }

  const views = chosen.map(([name, array]) => arrange(name, array, options.axes));
  const scalar = (pattern: RegExp): number | undefined => {
    const found = entries.find(([name, array]) => pattern.test(name) && sizeOf(array.shape) === 1);
    return found && flatten(found[1])[0];
  };
  const step = scalar(STEP_NAME);
  const clock = clocks.find(([, array]) => sizeOf(array.shape) === views[0].shape[2]);
  const stated =
    scalar(RATE_NAME) ??
    rateOfStep(step) ??
    (clock &&
      rateOf(flatten(clock[1]), scaleOf(clock[0]) ?? 1, (i) => `element ${i + 1} of ${clock[0]}`));

  // Vectors of one length are the channels of one record.
  if (views.length > 1)
    return fromChannels(
      views.map((samples, i) => ({ name: chosen[i][0], samples, sampleRate: stated })),
      options,
    );
  const count = views[0].shape[1];
  const records = toRecords(views[0], {
    sampleRate: settleRate(stated, options),
    channels: textList(contents, /(^|\.)channel(s|_?names)$/i, count),
    units: textList(contents, /(^|\.)units?$/i, count),
  });
  return options.channels ? selectChannels(records, options.channels) : records;
}

export function recordsOf(contents: Contents, options: RecordsReadOptions): Records {
  return contents.channels
    ? fromChannels(contents.channels(options.variable), options)
    : fromArrays(contents, options);
}
