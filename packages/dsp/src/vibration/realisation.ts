import { fastSize, multiply, multiplyTransposed } from '@shm/compute';
import {
  createMatrix,
  createRandom,
  dot,
  type Matrix,
  mapMatrix,
  range,
  rowOf,
  rowsOf,
  toMatrix,
  transpose,
} from '@shm/core';
import { Matrix as Dense, EigenvalueDecomposition, solve } from 'ml-matrix';
import type { Batch } from '../batch.js';
import { removeTrend } from '../filters/detrend.js';
import { segmentationOf, spectraEstimator } from '../spectra/segments.js';
import { workspaceOf } from '../workspace.js';
import { type Mode, normalisedShape } from './mode.js';
import { channelCount, meanOverRepeats, pairIndex, upperPairs } from './outputs.js';

/** The block Hankel matrix of output covariances at lags 1 to `2 blockRows - 1`. */
export function covarianceHankel(batch: Batch, blockRows: number): Matrix {
  const channels = channelCount(batch);
  // Segments much longer than the lags, padded so that their circular correlation is the linear one.
  const segmentLength = Math.floor(
    batch.length / Math.max(Math.floor(batch.length / (64 * blockRows)), 1),
  );
  const size = fastSize(segmentLength + 2 * blockRows);
  const segmentation = segmentationOf(
    {
      sampleRate: batch.sampleRate ?? 1,
      segmentLength,
      fftLength: size,
      overlap: 0,
      window: 'boxcar',
      detrend: false,
    },
    batch,
  );
  const spectra = meanOverRepeats(batch, (signals) => {
    for (const signal of signals) removeTrend(signal, 'linear');
    return spectraEstimator(segmentation, upperPairs(channels))(signals);
  });
  const space = workspaceOf(size, 'real');
  const correlations = spectra.map((spectrum) => {
    // One-sided spectra count these two bins once, and the rest twice.
    for (const at of [0, size]) spectrum[at] *= 2;
    space.fft.inverse(space.load(0, spectrum));
    return space.view(0, size).slice();
  });
  return mapMatrix(createMatrix(blockRows * channels, blockRows * channels), (_, r, c) => {
    const i = r % channels;
    const j = c % channels;
    const lag = Math.floor(r / channels) + Math.floor(c / channels) + 1;
    return correlations[pairIndex(i, j)][j <= i ? lag : size - lag] / (segmentLength - lag);
  });
}

/** Gram-Schmidt on the rows, twice for accuracy. A row that adds nothing new is dropped. */
function orthonormal(matrix: Matrix): Matrix {
  const basis: Float64Array[] = [];
  for (const row of rowsOf(matrix)) {
    const before = Math.sqrt(dot(row, row));
    for (const other of [...basis, ...basis]) {
      const overlap = dot(row, other);
      for (let c = 0; c < row.length; c++) row[c] -= overlap * other[c];
    }
    const length = Math.sqrt(dot(row, row));
    if (length > 1e-10 * before) basis.push(row.map((value) => value / length));
  }
  return toMatrix(basis);
}

/** The leading left singular vectors, as rows, by randomised subspace iteration. */
export function leadingSubspace(hankel: Matrix, rank: number): Matrix {
  const random = createRandom();
  const turned = transpose(hankel);
  let basis = mapMatrix(createMatrix(Math.min(rank + 10, hankel.rows), hankel.rows), () =>
    random.normal(),
  );
  for (const matrix of [hankel, turned, hankel]) {
    basis = orthonormal(multiplyTransposed(basis, matrix));
    if (basis.rows === 0) return basis;
  }
  const projected = multiplyTransposed(basis, turned);
  const { eigenvectorMatrix } = new EigenvalueDecomposition(
    rowsOf(multiplyTransposed(projected, projected)),
    { assumeSymmetric: true },
  );
  const leading = eigenvectorMatrix.transpose().to2DArray().reverse().slice(0, rank);
  return multiply(toMatrix(leading), basis);
}

/** Returns the modes of the state-space model of any order up to the subspace's rank. */
export function modelPoles(
  subspace: Matrix,
  channels: number,
  sampleRate: number,
): (order: number) => Mode[] {
  // One step in time shifts the observability matrix by one block.
  const [past, future] = [
    rowsOf(subspace).map((row) => row.subarray(0, -channels)),
    rowsOf(subspace).map((row) => row.subarray(channels)),
  ].map(toMatrix);
  const [gram, cross] = [past, future].map(
    (shifted) => new Dense(rowsOf(multiplyTransposed(past, shifted))),
  );
  return (order) => {
    const [left, right] = [gram, cross].map((matrix) =>
      matrix.subMatrix(0, order - 1, 0, order - 1),
    );
    const { realEigenvalues, imaginaryEigenvalues, eigenvectorMatrix } =
      new EigenvalueDecomposition(solve(left, right, true));
    const output = (channel: number, column: number): number =>
      range(order).reduce(
        (total, state) =>
          total + rowOf(subspace, state)[channel] * eigenvectorMatrix.get(state, column),
        0,
      );
    return range(order)
      .filter((k) => imaginaryEigenvalues[k] > 0)
      .map((k) => {
        const decay = -Math.log(Math.hypot(realEigenvalues[k], imaginaryEigenvalues[k]));
        const rate = Math.hypot(decay, Math.atan2(imaginaryEigenvalues[k], realEigenvalues[k]));
        // A complex pair's vector is stored as two neighbouring real columns.
        return {
          frequency: (rate * sampleRate) / (2 * Math.PI),
          damping: decay / rate,
          shape: normalisedShape(range(channels).map((c) => [output(c, k), output(c, k + 1)])),
        };
      })
      .sort((a, b) => a.frequency - b.frequency);
  };
}
