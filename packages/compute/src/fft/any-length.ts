import type { Arena } from '../arena.js';
import { planChirp } from './chirp.js';
import { type InPlaceFft, planSmoothFft } from './in-place.js';
import { isSmooth } from './plan.js';

/** An FFT of any size on interleaved float64 complex numbers, in O(n log n). */
export function planComplexFft(arena: Arena, size: number): InPlaceFft {
  return isSmooth(size) ? planSmoothFft(arena, size) : planChirp(arena, size, size);
}
