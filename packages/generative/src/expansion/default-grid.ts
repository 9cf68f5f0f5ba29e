import {
  columnMeans,
  type Records,
  range,
  ShmError,
  selectRecords,
  sum,
  toMatrix,
} from '@shm/core';
import { bandSpectra, gridFrequencies, type SpectrumGrid } from './spectra.js';

const MAX_BINS = 512;
const SAMPLED_RECORDS = 32;

/** The frequency under which 99% of the power lies. */
function bandwidthOf(records: Records, grid: SpectrumGrid): number {
  const count = records.data.shape[0];
  const sample = range(Math.min(count, SAMPLED_RECORDS)).map((i, _, all) =>
    Math.floor((i * count) / all.length),
  );
  const { data } = bandSpectra(selectRecords(records, sample), grid);
  const shares = range(data.length / grid.bins).map((row) => {
    const power = Float64Array.from(data.subarray(row * grid.bins, (row + 1) * grid.bins), (log) =>
      Math.exp(2 * log),
    );
    const total = sum(power);
    return power.map((value) => value / total);
  });
  const profile = columnMeans(toMatrix(shares));
  let last = 0;
  for (let below = profile[0]; below < 0.99; ) below += profile[++last];
  return gridFrequencies(grid)[last];
}

/**
 * The widest grid that every set resolves, up to twice the bandwidth of the first.
 * For 300 samples at 30 Hz it is the paper's.
 */
export function defaultGrid(sets: readonly Records[]): SpectrumGrid {
  const resolution = Math.max(...sets.map(({ data, sampleRate }) => sampleRate / data.shape[2]));
  const nyquist = Math.floor(
    Math.min(...sets.map(({ sampleRate }) => sampleRate / 2)) / resolution + 1e-3,
  );
  if (nyquist < 16)
    throw new ShmError(
      'NOT_ENOUGH_DATA',
      `the records resolve only ${nyquist} frequencies; a spectrum needs 16, so at least 32 samples at the lowest rate`,
    );
  const gridTo = (top: number, most: number): SpectrumGrid => {
    const bottom = Math.min(10, Math.ceil(top / 15));
    return {
      low: bottom * resolution,
      high: top * resolution,
      bins: Math.min(top - bottom + 1, most),
    };
  };
  const wanted = Math.ceil((2 * bandwidthOf(sets[0], gridTo(nyquist, 4096))) / resolution);
  return gridTo(Math.min(Math.max(wanted, 16), nyquist), MAX_BINS);
}
