import { type Matrix, mapMatrix, quantile, rowsOf, toMatrix, transpose } from '@shm/core';
import { envelope, gaussianSmooth } from '@shm/dsp';
import { mapChannels } from '../waves/rows.js';

/** What a state does to the envelope, sample by sample, and how much that varies. */
export type Mask = { readonly gain: Float64Array; readonly dispersion: Float64Array };

const SIGMA = 6;
/** Of the healthy envelope's peak. Below it a ratio would be one of noise. */
const FLOOR = 0.02;

const columnQuantiles = (rows: Matrix, fraction: number): Float64Array =>
  Float64Array.from(rowsOf(transpose(rows)), (column) => quantile(column, fraction));

/** The mask of each of `damaged` against `healthy`. All are rows of one temperature. */
export function masksOf(healthy: Matrix, damaged: readonly Matrix[], length: number): Mask[] {
  const envelopes = (rows: Matrix): Matrix =>
    toMatrix(rowsOf(rows).map((row) => mapChannels(row, length, (signal) => envelope(signal))));
  const typical = columnQuantiles(envelopes(healthy), 0.5);
  const floor = mapChannels(typical, length, (signal) =>
    signal.slice().fill(FLOOR * quantile(signal, 1) || 1),
  );
  return damaged.map((rows) => {
    const ratios = mapMatrix(
      envelopes(rows),
      (value, _, t) => Math.max(value, floor[t]) / Math.max(typical[t], floor[t]),
    );
    const [lower, median, upper] = [0.25, 0.5, 0.75].map((fraction) =>
      columnQuantiles(ratios, fraction),
    );
    const gain = mapChannels(median, length, (signal) => gaussianSmooth(signal, { sigma: SIGMA }));
    return {
      gain,
      dispersion: gain.map((value, t) =>
        Math.min((0.15 * (upper[t] - lower[t])) / 1.35, 0.3 * value),
      ),
    };
  });
}
