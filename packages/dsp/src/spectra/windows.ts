import { checkChoice, checkInteger, checkLength, checkNumber } from '@shm/core';
import { batchOf, type Signal, signalAt } from '../batch.js';

/** `x` runs from -1 to 1 across a symmetric window of `span + 1` samples. */
type Shape = (x: number, span: number, parameter: number) => number;

const cosines =
  (...weights: number[]): Shape =>
  (x) => {
    let total = weights[0];
    for (let k = 1; k < weights.length; k++) total += weights[k] * Math.cos(k * Math.PI * x);
    return total;
  };

function besselI0(x: number): number {
  let total = 1;
  for (let k = 1, term = 1; term > 1e-17 * total; k++) {
    term *= (x / (2 * k)) ** 2;
    total += term;
  }
  return total;
}

const SHAPES = {
  boxcar: () => 1,
  hann: cosines(0.5, 0.5),
  hamming: cosines(0.54, 0.46),
  blackman: cosines(0.42, 0.5, 0.08),
  blackmanharris: cosines(0.35875, 0.48829, 0.14128, 0.01168),
  nuttall: cosines(0.3635819, 0.4891775, 0.1365995, 0.0106411),
  flattop: cosines(0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368),
  bartlett: (x) => 1 - Math.abs(x),
  triang: (x, span) => 1 - (Math.abs(x) * span) / (span + 2 - (span % 2)),
  cosine: (x, span) => Math.cos((Math.PI * x * span) / (2 * span + 2)),
  tukey: (x, _, taper = 0.5) =>
    Math.abs(x) <= 1 - taper
      ? 1
      : Math.cos((Math.PI * (Math.abs(x) - 1 + Math.min(taper, 1))) / (2 * Math.min(taper, 1))) **
        2,
  kaiser: (x, _, beta) => besselI0(beta * Math.sqrt(1 - x * x)) / besselI0(beta),
  gaussian: (x, span, spread) => Math.exp(-0.5 * ((x * span) / (2 * spread)) ** 2),
} satisfies Record<string, Shape>;

/** SciPy's name for a window. */
export type WindowName = Exclude<keyof typeof SHAPES, 'kaiser' | 'gaussian'>;

/** A name, a name with its parameter (Kaiser's β, Tukey's taper, a Gaussian's σ in samples), or the values. */
export type WindowSpec = WindowName | readonly ['kaiser' | 'tukey' | 'gaussian', number] | Signal;

/**
 * A window, as `scipy.signal.get_window`: periodic, for spectra, unless `symmetric` (MATLAB's default).
 * @throws `INVALID_ARGUMENT` for an unknown name, and `SHAPE_MISMATCH` for values of another length.
 * @example
 * getWindow(['kaiser', 8], 256);
 */
export function getWindow(
  window: WindowSpec,
  length: number,
  { symmetric = false }: { readonly symmetric?: boolean } = {},
): Float64Array {
  checkInteger('the window length', length, 1, 2 ** 28);
  if (isWindowValues(window)) {
    checkLength('window', window, length, 'sample of a segment');
    return signalAt(batchOf('window', window), 0);
  }
  const [name, parameter] = (typeof window === 'string' ? [window] : window) as [
    keyof typeof SHAPES,
    number,
  ];
  const shape: Shape =
    SHAPES[checkChoice('window', name, Object.keys(SHAPES) as (keyof typeof SHAPES)[])];
  if (name === 'kaiser' || name === 'gaussian' || parameter !== undefined) {
    checkNumber(
      `the parameter in ['${name}', …]`,
      parameter,
      name === 'gaussian' ? 1e-9 : 0,
      name === 'kaiser' ? 700 : Infinity,
    );
  }
  const values = new Float64Array(length).fill(1);
  const span = symmetric ? length - 1 : length;
  for (let i = 0; length > 1 && i < length; i++)
    values[i] = 2 * i > span ? values[span - i] : shape((2 * i) / span - 1, span, parameter);
  return values;
}

export function isWindowValues(window: WindowSpec | undefined): window is Signal {
  return typeof window === 'object' && typeof window?.[0] === 'number';
}
