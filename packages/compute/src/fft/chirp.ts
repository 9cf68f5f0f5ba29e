import type { Arena } from '../arena.js';
import { multiplyConjugate, multiplySpectrum } from '../vectors.js';
import { type InPlaceFft, planSmoothFft } from './in-place.js';
import { fastSize, rootsOfUnity } from './plan.js';

/**
 * Bluestein's algorithm: a transform of any size as a convolution with a chirp, at a fast size.
 * Only the first `bins` are written by `forward` and read by `inverse`, and fewer make it shorter.
 */
export function planChirp(arena: Arena, size: number, bins: number): InPlaceFft {
  const padded = fastSize(size + bins - 1);
  const inner = planSmoothFft(arena, padded);
  const [chirp, response, work] = [size, padded, padded].map((count) => arena.allocate(16 * count));
  const [chirpValues, responseValues] = [
    arena.doubles(chirp, 2 * size),
    arena.doubles(response, 2 * padded),
  ];
  const writeRoot = rootsOfUnity(2 * size);
  for (let k = 0, square = 0; k < size; square = (square + 2 * k++ + 1) % (2 * size)) {
    writeRoot(square, chirpValues, 2 * k, 2 * k + 1);
    const behind = 2 * ((padded - k) % padded);
    responseValues[behind] = chirpValues[2 * k] / padded;
    responseValues[behind + 1] = -chirpValues[2 * k + 1] / padded;
    if (k >= bins) continue;
    responseValues[2 * k] = responseValues[behind];
    responseValues[2 * k + 1] = responseValues[behind + 1];
  }
  inner.forward(response);

  // The inverse is the adjoint: the same steps backwards, with every factor conjugated.
  const runner =
    (product: typeof multiplySpectrum, inputs: number, outputs: number) =>
    (data: number): void => {
      const multiply = arena.bind(product);
      multiply(work, data, chirp, inputs);
      arena.f64.fill(0, work / 8 + 2 * inputs, work / 8 + 2 * padded);
      inner.forward(work);
      multiply(work, work, response, padded);
      inner.inverse(work);
      multiply(data, work, chirp, outputs);
    };
  return {
    forward: runner(multiplySpectrum, size, bins),
    inverse: runner(multiplyConjugate, bins, size),
  };
}
