import type { Arena } from '../arena.js';
import { multiplySpectrum } from '../vectors.js';
import { planFft, radicesOf, rootsOfUnity } from './plan.js';

/** An FFT that works in place at an address, and has its own scratch space. It never scales. */
export interface InPlaceFft {
  forward(data: number): void;
  inverse(data: number): void;
}

/** The smallest size of at least `minimum` that is a multiple of 4 with no prime factor above 5. */
export function fastSize(minimum: number): number {
  let best = Infinity;
  for (let five = 1; five < Math.max(minimum, 2); five *= 5) {
    for (let odd = five; odd < Math.max(minimum, 2); odd *= 3) {
      best = Math.min(best, odd * 2 ** Math.max(Math.ceil(Math.log2(minimum / odd)), 2));
    }
  }
  return best;
}

/** Bluestein's algorithm: the transform as a convolution with a chirp, at a fast size. */
function planChirp(arena: Arena, size: number): InPlaceFft {
  const padded = fastSize(2 * size - 1);
  const inner = planComplexFft(arena, padded);
  const [chirp, response, work] = [size, padded, padded].map((count) => arena.allocate(16 * count));
  const [chirpValues, responseValues] = [
    arena.doubles(chirp, 2 * size),
    arena.doubles(response, 2 * padded),
  ];
  const writeRoot = rootsOfUnity(2 * size);
  for (let k = 0, square = 0; k < size; square = (square + 2 * k++ + 1) % (2 * size)) {
    writeRoot(square, chirpValues, 2 * k, 2 * k + 1);
    for (const at of [2 * k, 2 * ((padded - k) % padded)]) {
      responseValues[at] = chirpValues[2 * k] / padded;
      responseValues[at + 1] = -chirpValues[2 * k + 1] / padded;
    }
  }
  inner.forward(response);
  const multiply = arena.bind(multiplySpectrum);

  const forward = (data: number): void => {
    arena.f64
      .copyWithin(work / 8, data / 8, data / 8 + 2 * size)
      .fill(0, work / 8 + 2 * size, work / 8 + 2 * padded);
    multiply(work, chirp, size);
    inner.forward(work);
    multiply(work, response, padded);
    inner.inverse(work);
    multiply(work, chirp, size);
    arena.f64.copyWithin(data / 8, work / 8, work / 8 + 2 * size);
  };
  const conjugate = (data: number): void => {
    const values = arena.doubles(data, 2 * size);
    for (let i = 1; i < values.length; i += 2) values[i] = -values[i];
  };
  return {
    forward,
    inverse(data: number): void {
      conjugate(data);
      forward(data);
      conjugate(data);
    },
  };
}

/** An FFT of any size on interleaved float64 complex numbers, in O(n log n). */
export function planComplexFft(arena: Arena, size: number): InPlaceFft {
  if (!radicesOf(size)) return planChirp(arena, size);
  const plan = planFft(arena, size, 'float64');
  // The extra bytes keep buffers of one size from sharing cache sets.
  const scratch = arena.allocate(16 * size + 1088);
  return {
    forward: (data) => plan.forward(data, scratch),
    inverse: (data) => plan.inverse(data, scratch),
  };
}
