import type { Arena } from '../arena.js';
import { planChirp } from './chirp.js';
import { type InPlaceFft, planSmoothFft } from './in-place.js';
import { isSmooth } from './plan.js';

/**
 * An FFT of any size on interleaved float64 complex numbers, in O(n log n).
 *
 * @example
 * const arena = new Arena('an FFT');
 * const data = arena.put(Float64Array.of(1, 0, 1, 0));
 * planComplexFft(arena, 2).forward(data);
 * arena.doubles(data, 4); // Float64Array [2, 0, 0, 0]
 */
export function planComplexFft(arena: Arena, size: number): InPlaceFft {
  return isSmooth(size) ? planSmoothFft(arena, size) : planChirp(arena, size, size);
}
