/** A unit, and how many base units it holds. */
export interface Unit {
  readonly name: string;
  readonly size: number;
}

/** The unit that suits frequencies of up to `largest` Hz. */
export function frequencyUnit(largest: number): Unit {
  return largest >= 1e7
    ? { name: 'MHz', size: 1e6 }
    : largest >= 1e4
      ? { name: 'kHz', size: 1e3 }
      : { name: 'Hz', size: 1 };
}

/** The unit that suits times of up to `longest` seconds. */
export function timeUnit(longest: number): Unit {
  return longest < 1e-3
    ? { name: 'µs', size: 1e-6 }
    : longest < 1
      ? { name: 'ms', size: 1e-3 }
      : { name: 's', size: 1 };
}

/** One frequency, or the edges of a band, as text such as `225-318 kHz`. */
export function describeFrequencies(...hertz: number[]): string {
  const { name, size } = frequencyUnit(Math.max(...hertz));
  return `${hertz.map((value) => Number((value / size).toPrecision(3))).join('-')} ${name}`;
}

/**
 * A fraction as text, such as `97.5%`.
 * @example
 * percent(0.975); // '97.5%'
 */
export const percent = (fraction: number): string => `${(100 * fraction).toFixed(1)}%`;
