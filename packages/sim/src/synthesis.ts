import { irfft, rfft } from '@shm/dsp';

/** The first `bins` complex amplitudes of `signal`, padded with zeros to `size`. They are interleaved. */
export function analyse(signal: Float64Array, size: number, bins: number): Float64Array {
  const { re, im } = rfft(signal, { length: size });
  return new Float64Array(2 * bins).map(
    (_, i) => ((i < 2 ? 1 : 2) * (i % 2 ? im : re)[i >> 1]) / size,
  );
}

/** The first `length` samples of the sum of sinusoids with these amplitudes, periodic in `size`. */
export function synthesise(spectrum: Float64Array, size: number, length: number): Float64Array {
  const [re, im] = [new Float64Array(spectrum.length / 2), new Float64Array(spectrum.length / 2)];
  for (let k = 0; k < re.length; k++) {
    const scale = k === 0 ? size : size / 2;
    re[k] = scale * spectrum[2 * k];
    im[k] = scale * spectrum[2 * k + 1];
  }
  return irfft({ re, im }, { length: size }).subarray(0, length);
}
