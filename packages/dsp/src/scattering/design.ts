import { range } from '@shm/core';
import { paddedLength, type Wavelet, waveletBank } from './filters.js';

/** The wavelets of a transform, and the blocks of padded signal that it runs on. */
export interface Design {
  readonly length: number;
  readonly J: number;
  /** Each first-order wavelet, with the second-order ones that follow it. */
  readonly branches: readonly {
    readonly wavelet: Wavelet;
    readonly children: readonly Wavelet[];
  }[];
  readonly pathCount: number;
  /** The length of the reflect-padded signal, which is taken to be circular. */
  readonly period: number;
  readonly padLeft: number;
  /** The first frame inside the signal, counted from the start of the padding. */
  readonly firstFrame: number;
  readonly frames: number;
  readonly blockSize: number;
  /** Frames of a block before the first that is kept. */
  readonly blockMargin: number;
  readonly blockFrames: number;
}

// Two wavelets and the low-pass together fall below 1e-6 within this many frames.
const MARGIN = 14;

/** Beyond this a block and its scratch leave the second-level cache. */
const CACHED_SIZE = 2 ** 14;

function cost(size: number, blocks: number): number {
  return blocks * size * (Math.log2(size) + Math.max(0, Math.log2(size / CACHED_SIZE)));
}

export function designScattering(
  length: number,
  J: number,
  Q: number,
  order: number,
  stretch: number,
): Design {
  const bank = (perOctave: number): Wavelet[] =>
    waveletBank(J, perOctave).map(({ centre, width, level }) => ({
      centre: centre / stretch,
      width: width / stretch,
      level,
    }));
  const second = order === 2 ? bank(1) : [];
  const branches = (order === 0 ? [] : bank(Q)).map((wavelet) => ({
    wavelet,
    children: second.filter(({ level }) => level > wavelet.level),
  }));
  const period = paddedLength(length, J);
  const padLeft = Math.floor((period - length) / 2);
  const firstFrame = Math.ceil(padLeft / 2 ** J);
  const frames = Math.ceil((padLeft + length) / 2 ** J) - firstFrame;

  // The FFT needs 16 points at the coarsest level. Repeating a circular signal changes nothing.
  const coarsest = Math.max(
    0,
    ...[...branches.map(({ wavelet }) => wavelet), ...second].map(({ level }) => level),
  );
  const wholeSize = Math.max(period, 16 * 2 ** coarsest);
  const whole = { blockSize: wholeSize, blockMargin: firstFrame, blockFrames: frames };
  // A long signal is cheaper in overlapping blocks, and then needs no more memory than a short one.
  const [blocks] = range(16)
    .map((i) => 2 ** (J + 5 + i))
    .filter((size) => size < wholeSize)
    .map((blockSize) => ({
      blockSize,
      blockMargin: MARGIN,
      blockFrames: blockSize / 2 ** J - 2 * MARGIN,
    }))
    .concat(whole)
    .map((plan) => ({ ...plan, cost: cost(plan.blockSize, Math.ceil(frames / plan.blockFrames)) }))
    .sort((a, b) => a.cost - b.cost);

  const pathCount = branches.reduce((count, { children }) => count + 1 + children.length, 1);
  return { length, J, branches, pathCount, period, padLeft, firstFrame, frames, ...blocks };
}
