import type { Arena } from '../arena.js';
import { planFft } from './plan.js';

/** An FFT that works in place at an address, and has its own scratch space. It never scales. */
export interface InPlaceFft {
  forward(data: number): void;
  inverse(data: number): void;
}

/** A float64 FFT whose size has only small prime factors. */
export function planSmoothFft(arena: Arena, size: number): InPlaceFft {
  const plan = planFft(arena, size, 'float64');
  // The extra bytes keep buffers of one size from sharing cache sets.
  const scratch = arena.allocate(16 * size + 1088);
  return {
    forward: (data) => plan.forward(data, scratch),
    inverse: (data) => plan.inverse(data, scratch),
  };
}
