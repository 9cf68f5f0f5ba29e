import { columnMeans, createMatrix, type Matrix } from '@shm/core';
import type { HybridSource } from '@shm/generative';

/** Fills `spectra` with hybrids, and `damaged`, shaped `[record, channel]`, with their labels. */
export function fillBatch(
  source: HybridSource,
  records: number,
  spectra: Float32Array,
  damaged?: Float32Array | Float64Array,
): void {
  damaged?.fill(0);
  for (let r = 0; r < records; r++) {
    const hybrid = source.next();
    spectra.set(hybrid.spectrum, r * hybrid.spectrum.length);
    if (damaged)
      for (const channel of hybrid.damaged) damaged[(r * damaged.length) / records + channel] = 1;
  }
}

/** A fixed sample of hybrids: `[record, channel, bin]`, and `[record, channel]`. */
export function drawSample(
  source: HybridSource,
  records: number,
  channels: number,
  bins: number,
): { spectra: Float32Array; damaged: Matrix } {
  const sample = {
    spectra: new Float32Array(records * channels * bins),
    damaged: createMatrix(records, channels),
  };
  fillBatch(source, records, sample.spectra, sample.damaged.data);
  return sample;
}

/** The weight of a label that gives each channel's two classes half of its loss. */
export function balancing(damaged: Matrix): (label: number, channel: number) => number {
  const shares = columnMeans(damaged).map((share) => Math.min(Math.max(share, 0.01), 0.99));
  return (label, channel) => 0.5 / (label ? shares[channel] : 1 - shares[channel]);
}
