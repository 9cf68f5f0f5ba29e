import { Arena, planFft } from '@shm/compute';

/** Moves between real signals and their one-sided spectra, stored as interleaved complex numbers. */
export interface Synthesiser {
  /** Points in the transform: a power of two. */
  readonly size: number;
  /** The first `bins` complex amplitudes of `signal`, padded with zeros. */
  analyse(signal: Float64Array, bins: number): Float64Array;
  /** The first `length` samples of the sum of sinusoids with these complex amplitudes. */
  synthesise(spectrum: Float64Array, length: number): Float64Array;
}

export function createSynthesiser(minimumSize: number): Synthesiser {
  const size = 2 ** Math.ceil(Math.log2(minimumSize));
  const arena = new Arena('the simulation');
  const plan = planFft(arena, size, 'float64');
  const [data, scratch] = [arena.allocate(16 * size + 1088), arena.allocate(16 * size)];
  const work = arena.doubles(data, 2 * size);
  return {
    size,
    analyse(signal: Float64Array, bins: number): Float64Array {
      work.fill(0);
      for (let i = 0; i < signal.length; i++) work[2 * i] = signal[i];
      plan.forward(data, scratch);
      return work.subarray(0, 2 * bins).map((value, i) => ((i < 2 ? 1 : 2) * value) / size);
    },
    synthesise(spectrum: Float64Array, length: number): Float64Array {
      work.fill(0).set(spectrum);
      plan.inverse(data, scratch);
      const signal = new Float64Array(length);
      for (let i = 0; i < length; i++) signal[i] = work[2 * i];
      return signal;
    },
  };
}
