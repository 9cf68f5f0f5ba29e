import {
  allocateRecords,
  checkFiniteRecords,
  checkInteger,
  checkNumber,
  checkPositive,
  copySignal,
  describeValue,
  invalidArgument,
  mean,
  type RecordData,
  type Records,
  range,
  ShmError,
  sum,
} from '@shm/core';
import { welch } from '@shm/dsp';

/** Evenly spaced frequencies, from `low` to `high` Hz. */
export type SpectrumGrid = { readonly low: number; readonly high: number; readonly bins: number };

const PAPER_GRID: SpectrumGrid = { low: 1, high: 15, bins: 141 };
/** Of the mean power: keeps the log finite at an exact zero. */
const FLOOR = 1e-12;
/** The samples transformed at once, which stay in cache. */
const CHUNK_SAMPLES = 2 ** 17;

const LENGTH =
  '([nμucm]?m|in|inch(es)?|mils?|ft|px|pixels?|(milli|centi|micro)?met(er|re)s?|microns?|displacement)';
const DISPLACEMENT = new RegExp(`^${LENGTH}$`);
const VELOCITY = new RegExp(`^(${LENGTH}(/s(ec)?|[·.*]?s[-−]1)|ips|velocity)$`);

/**
 * How often a signal in `unit` is differentiated to give acceleration: 2 for `mm`, 1 for `m/s`, else 0.
 * @example
 * ['mm', 'm/s', 'g'].map(differentiations); // [2, 1, 0]
 */
export function differentiations(unit: string = ''): number {
  const key = unit.normalize('NFKC').toLowerCase().replace(/[\s^]/g, '');
  return DISPLACEMENT.test(key) ? 2 : Number(VELOCITY.test(key));
}

/**
 * The frequency of each bin, in Hz.
 * @throws `INVALID_ARGUMENT` unless `0 < low < high`, with 8 to 4096 bins.
 * @example
 * gridFrequencies({ low: 1, high: 15, bins: 8 }); // [1, 3, 5, 7, 9, 11, 13, 15]
 */
export function gridFrequencies({ low, high, bins }: SpectrumGrid): Float64Array {
  checkPositive('grid.low', low);
  if (!(checkNumber('grid.high', high) > low))
    throw invalidArgument('grid.high', high, `above grid.low, ${low}`);
  return Float64Array.from(
    range(checkInteger('grid.bins', bins, 8, 4096)),
    (k) => low + (k * (high - low)) / (bins - 1),
  );
}

/** Triangular weights: they average a finer spectrum, interpolate a coarser one, and copy one on the grid. */
function regridder(
  grid: SpectrumGrid,
  length: number,
  sampleRate: number,
  order: number,
): { first: number; weights: number[] }[] {
  const width = sampleRate / length;
  const reach = Math.max((grid.high - grid.low) / (grid.bins - 1) / width, 1);
  return Array.from(gridFrequencies(grid), (frequency) => {
    const centre = Math.min(frequency / width, length >> 1);
    const first = Math.max(Math.ceil(centre - reach), 0);
    const shares = range(Math.min(Math.floor(centre + reach), length >> 1) - first + 1).map((i) =>
      Math.max(1 - Math.abs(first + i - centre) / reach, 0),
    );
    const total = sum(shares);
    // A one-sided spectrum holds half the density at the Nyquist frequency.
    const weights = shares.map(
      (share, i) =>
        (share / total) *
        (2 * (first + i) === length ? 2 : 1) *
        ((first + i) * width) ** (2 * order),
    );
    return { first, weights };
  });
}

/**
 * The log magnitude spectrum of each channel's acceleration, less its mean, shaped `[record, channel, bin]`.
 * Gain and sample rate drop out, and a channel whose unit is a length or a speed is differentiated.
 * @param grid Default: the paper's 141 bins over 1-15 Hz.
 * @throws `SAMPLE_RATE_MISMATCH` if the grid passes the Nyquist frequency; `NON_FINITE` for a gap.
 * @example
 * bandSpectra(records, { low: 5, high: 200, bins: 196 }).shape; // [24, 2, 196]
 */
export function bandSpectra(records: Records, grid: SpectrumGrid = PAPER_GRID): RecordData {
  const { data, sampleRate, units } = checkFiniteRecords('records', records);
  const [count, channels, length] = data.shape;
  if (grid.high > 0.5005 * sampleRate) {
    throw new ShmError(
      'SAMPLE_RATE_MISMATCH',
      `records has a sample rate of ${describeValue(sampleRate)} Hz, but spectra up to ${grid.high} Hz need at least ${2 * grid.high} Hz`,
    );
  }
  const orders = range(channels).map((c) => differentiations(units?.[c]));
  const tables = new Map(
    [...new Set(orders)].map((order) => [order, regridder(grid, length, sampleRate, order)]),
  );
  const spectra = allocateRecords([count, channels, grid.bins], true);
  const [power, row] = [new Float64Array((length >> 1) + 1), new Float64Array(grid.bins)];
  const step = Math.ceil(CHUNK_SAMPLES / length);
  const [mostRecords, mostChannels] = [
    Math.max(Math.floor(step / channels), 1),
    Math.min(step, channels),
  ];
  for (let start = 0; start < count * channels; ) {
    const chunk = data.lo(Math.floor(start / channels), start % channels, 0);
    const part = chunk.hi(
      Math.min(mostRecords, chunk.shape[0]),
      Math.min(mostChannels, chunk.shape[1]),
      length,
    );
    const powers = welch(part, { sampleRate, segmentLength: length, detrend: 'linear' }).power;
    for (let i = 0; i < part.shape[0] * part.shape[1]; i++, start++) {
      copySignal(powers, i, power);
      const table = tables.get(orders[start % channels]) ?? [];
      for (let k = 0; k < row.length; k++) {
        const { first, weights } = table[k];
        let total = 0;
        for (let j = 0; j < weights.length; j++) total += weights[j] * power[first + j];
        row[k] = total;
      }
      const level = mean(row) || 1;
      for (let k = 0; k < row.length; k++) row[k] = 0.5 * Math.log(row[k] / level + FLOOR);
      writeCentred(row, spectra.data, start * grid.bins);
    }
  }
  return spectra;
}

/** Writes `values`, less their mean, at `offset`. */
export function writeCentred(
  values: Float64Array,
  target: Float32Array | Float64Array,
  offset: number,
): void {
  const centre = mean(values);
  for (let k = 0; k < values.length; k++) target[offset + k] = values[k] - centre;
}
