import { checkInteger } from './checks.js';

/** A seeded stream of random numbers (sfc32). Not for cryptography. */
export interface Random {
  /** Uniform on [0, 1). */
  uniform(): number;
  /** Standard normal. */
  normal(): number;
  /** A whole number from 0 to `count - 1`. */
  integer(count: number): number;
  /** A shuffled copy. */
  shuffled<T>(items: readonly T[]): T[];
  /** An independent stream that depends on the seed and `name`, not on what was drawn so far. */
  fork(name: string): Random;
}

function hashText(text: string, salt: number): number {
  let hash = Math.imul(salt + 1, 0x9e3779b9);
  for (let i = 0; i < text.length; i++) {
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x85ebca6b);
    hash ^= hash >>> 15;
  }
  return hash;
}

class Stream implements Random {
  private readonly key: string;
  private readonly state: Int32Array;

  private spare: number = Number.NaN;

  constructor(key: string) {
    this.key = key;
    this.state = Int32Array.of(hashText(key, 0), hashText(key, 1), hashText(key, 2), 1);
    // Near-identical keys need a few rounds to part.
    for (let round = 0; round < 16; round++) this.uniform();
  }

  uniform(): number {
    const { state } = this;
    const word = (((state[0] + state[1]) | 0) + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + word;
    return (word >>> 0) / 2 ** 32;
  }

  normal(): number {
    const { spare } = this;
    this.spare = Number.NaN;
    if (!Number.isNaN(spare)) return spare;
    // Marsaglia's polar method gives two numbers a round.
    for (;;) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const radius = x * x + y * y;
      if (radius >= 1 || radius === 0) continue;
      const scale = Math.sqrt((-2 * Math.log(radius)) / radius);
      this.spare = y * scale;
      return x * scale;
    }
  }

  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let i = result.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      [result[i], result[j]] = [result[j], result[i]];
    }
    return result;
  }

  fork(name: string): Random {
    return new Stream(`${this.key}/${name}`);
  }
}

/**
 * The same seed gives the same numbers.
 * @example
 * const noise = createRandom(7).fork('noise').normal();
 */
export function createRandom(seed: number = 0): Random {
  return new Stream(String(checkInteger('seed', seed, -Infinity)));
}
