/** A complex number as `[re, im]`, for design work outside the hot loops. */
export type Complex = readonly [number, number];

export const plus = ([a, b]: Complex, [c, d]: Complex): Complex => [a + c, b + d];
export const minus = ([a, b]: Complex, [c, d]: Complex): Complex => [a - c, b - d];
export const times = ([a, b]: Complex, [c, d]: Complex): Complex => [a * c - b * d, a * d + b * c];
export const polar = (size: number, angle: number): Complex => [
  size * Math.cos(angle),
  size * Math.sin(angle),
];
export const magnitude = ([a, b]: Complex): number => Math.hypot(a, b);
export const squareRoot = (z: Complex): Complex =>
  polar(Math.sqrt(magnitude(z)), Math.atan2(z[1], z[0]) / 2);

export function over([a, b]: Complex, [c, d]: Complex): Complex {
  const size = c * c + d * d;
  return [(a * c + b * d) / size, (b * c - a * d) / size];
}

/** `coefficients[0] + coefficients[1] z + …`. */
export function polynomialAt(coefficients: ArrayLike<number>, z: Complex): Complex {
  let re = 0;
  let im = 0;
  for (let i = coefficients.length - 1; i >= 0; i--) {
    const next = re * z[0] - im * z[1] + coefficients[i];
    im = re * z[1] + im * z[0];
    re = next;
  }
  return [re, im];
}
