import { range, sum } from '@shm/core';
import ndarray, { type NdArray } from 'ndarray';
import { batchOf } from '../batch.js';
import { checkedSize, type Input } from '../results.js';
import { workspaceOf } from '../workspace.js';
import { type ComplexOf, splitComplex } from './fourier.js';
import { type SegmentOptions, segmentationOf, segmentTransformer } from './segments.js';
import type { OverFrequency } from './welch.js';

/** Spectra shaped `[..., frequency, time]`. */
export interface Stft extends OverFrequency, ComplexOf<NdArray<Float64Array>> {
  /** The middle of each segment, in seconds. */
  readonly time: Float64Array;
}

/** The short-time Fourier transform, as `scipy.signal.stft`: zeros past both ends, and no detrending by default. */
export function stft(x: Input, options: SegmentOptions = {}): Stft {
  const batch = batchOf('x', x);
  const segmentation = segmentationOf({ ...options, detrend: options.detrend ?? false }, batch);
  const { window, hop, bins, size, sampleRate, frequency } = segmentation;
  const margin = Math.floor(window.length / 2);
  const count = Math.ceil((batch.length + 2 * margin - window.length) / hop) + 1;
  const shape = [...batch.shape, count, bins];
  const [re, im] = [0, 1].map(() => new Float64Array(checkedSize(shape)));
  const padded = new Float64Array((count - 1) * hop + window.length);
  const transform = segmentTransformer(segmentation, 1);
  const { arena } = workspaceOf(size, 'real');
  const scale = 1 / sum(window);
  for (let index = 0, at = 0; index < batch.count; index++) {
    batch.read(index, padded.subarray(margin, margin + batch.length));
    for (let segment = 0; segment < count; segment++, at += bins) {
      splitComplex(
        arena.doubles(transform(padded, segment * hop, 0), 2 * bins),
        re.subarray(at, at + bins),
        im.subarray(at, at + bins),
        scale,
      );
    }
  }
  const axes = [...range(batch.shape.length), shape.length - 1, shape.length - 2];
  return {
    frequency,
    time: Float64Array.from(range(count), (segment) => (segment * hop) / sampleRate),
    re: ndarray(re, shape).transpose(...axes),
    im: ndarray(im, shape).transpose(...axes),
  };
}
