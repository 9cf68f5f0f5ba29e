import { Arena, type FftPlan, planFft } from '@shm/compute';
import { isConstant, mean, range, ShmError, standardDeviation } from '@shm/core';
import { wrap } from '../extend.js';
import type { Design } from './design.js';
import { bandOf, lowPassTaps, type Wavelet } from './filters.js';
import { averageFrames, filterAndFold, modulus, widen } from './kernels.js';

/** What was taken out of a signal before its transform. */
export interface Normalisation {
  readonly offset: number;
  /** The standard deviation; 0 for a constant signal. */
  readonly scale: number;
}

/** Writes `[path, frame]` coefficients of `signal`, standardised, into `out`. */
export type Cascade = (signal: Float64Array, out: Float32Array) => Normalisation;

/** Everything for signals decimated by one power of two. */
interface Level {
  readonly size: number;
  /** Samples between frames. */
  readonly hop: number;
  readonly fft: FftPlan;
  readonly taps: number;
  readonly tapCount: number;
  /** The address of the decimation factor. */
  readonly factor: number;
}

interface Filter {
  readonly level: Level;
  readonly firstBin: number;
  readonly band: number;
  readonly bandEnd: number;
}

function normalisationOf(signal: Float64Array): Normalisation {
  if (isConstant(signal)) return { offset: signal[0], scale: 0 };
  const scale = standardDeviation(signal);
  if (scale < 1e30) return { offset: mean(signal), scale };
  throw new ShmError(
    'LIMIT_EXCEEDED',
    `a signal has a standard deviation of ${scale}; the limit is 1e30`,
  );
}

/** Standardises a block of the padded signal in float64, so that a large offset costs no digits. */
function loadBlock(
  { length, period, padLeft }: Design,
  signal: Float64Array,
  { offset, scale }: Normalisation,
  start: number,
  block: Float32Array,
): void {
  const gain = scale === 0 ? 0 : 1 / scale;
  const last = length - 1;
  for (let i = 0, at = wrap(start, period); i < block.length; i++, at = (at + 1) & (period - 1)) {
    const mirrored = Math.abs(at - padLeft);
    block[i] = (signal[mirrored > last ? 2 * last - mirrored : mirrored] - offset) * gain;
  }
}

export function createCascade(design: Design): Cascade {
  const { J, blockSize, blockMargin, blockFrames, frames } = design;
  const arena = new Arena(`scattering with J = ${J}`);
  // The extra bytes keep buffers of one size from sharing cache sets.
  const [input, first, second, scratch] = range(4).map(() => arena.allocate(8 * blockSize + 1088));
  // The low-pass reads up to 8 frames before the line, and 11 after.
  const slack = 12 * 2 ** J;
  const line = arena.allocate(4 * (blockSize + 2 * slack)) + 4 * slack;
  const averages = arena.allocate(4 * (blockFrames + 3));

  const levels: Level[] = [];
  const levelAt = (level: number): Level => {
    if (levels[level]) return levels[level];
    const size = blockSize / 2 ** level;
    const taps = lowPassTaps(J, level, size);
    levels[level] = {
      size,
      hop: 2 ** (J - level),
      fft: planFft(arena, size, 'float32'),
      taps: arena.put(taps),
      tapCount: taps.length,
      factor: arena.put(Float32Array.of(2 ** level)),
    };
    return levels[level];
  };
  const filters = new Map<Wavelet, Filter>();
  const filterOf = (wavelet: Wavelet): Filter => {
    if (!filters.has(wavelet)) {
      const { firstBin, response } = bandOf(wavelet, blockSize, design.period);
      const band = arena.put(response);
      filters.set(wavelet, {
        level: levelAt(wavelet.level),
        firstBin,
        band,
        bandEnd: band + response.byteLength,
      });
    }
    return filters.get(wavelet) as Filter;
  };
  const top = levelAt(0);
  const branches = design.branches.map(({ wavelet, children }) => ({
    filter: filterOf(wavelet),
    children: children.map(filterOf),
  }));
  const [runFold, runModulus, runWiden, runAverage] = [
    filterAndFold,
    modulus,
    widen,
    averageFrames,
  ].map((kernel) => arena.bind(kernel));
  const memory = arena.f32;
  const block = arena.floats(line, blockSize);

  /** The line's spectrum, scaled as if it had not been decimated. */
  const toSpectrum = (level: Level, spectrum: number): void => {
    runWiden(line, spectrum, 8 * level.size, level.factor);
    level.fft.forward(spectrum, scratch);
  };
  const toEnvelope = (
    spectrum: number,
    from: Level,
    { level, band, bandEnd, firstBin }: Filter,
  ): void => {
    runFold(spectrum, 8 * from.size, second, 8 * level.size, band, bandEnd, 8 * firstBin);
    level.fft.inverse(second, scratch);
    runModulus(second, 8 * level.size, line);
  };
  const average = (
    { size, hop, taps, tapCount }: Level,
    out: Float32Array,
    at: number,
    count: number,
  ): void => {
    const start = blockMargin * hop - tapCount / 2;
    const end = start + (count - 1) * hop + tapCount;
    const origin = line / 4;
    if (start < 0) memory.copyWithin(origin + start, origin + size + start, origin + size);
    if (end > size) memory.copyWithin(origin + size, origin, origin + end - size);
    runAverage(
      line + 4 * start,
      4 * hop,
      taps,
      taps + 4 * tapCount,
      averages,
      averages + 4 * count,
    );
    for (let frame = 0; frame < count; frame++) out[at + frame] = memory[averages / 4 + frame];
  };

  return (signal, out) => {
    const normalisation = normalisationOf(signal);
    for (let done = 0; done < frames; done += blockFrames) {
      const count = Math.min(blockFrames, frames - done);
      loadBlock(
        design,
        signal,
        normalisation,
        (design.firstFrame + done - blockMargin) * 2 ** J,
        block,
      );
      average(top, out, done, count);
      if (branches.length > 0) toSpectrum(top, input);
      let firstOrderPath = 1;
      let secondOrderPath = 1 + branches.length;
      for (const { filter, children } of branches) {
        toEnvelope(input, top, filter);
        average(filter.level, out, firstOrderPath++ * frames + done, count);
        if (children.length > 0) toSpectrum(filter.level, first);
        for (const child of children) {
          toEnvelope(first, filter.level, child);
          average(child.level, out, secondOrderPath++ * frames + done, count);
        }
      }
    }
    return normalisation;
  };
}
