import { dot, range } from '@shm/core';

/** A symmetric matrix is stored by rows: entry `(i, i - d)` at `BAND * i + d`. */
export const BAND = 4;

/** Writes the LDLᵀ form of `K - shift M`, and returns how many eigenvalues lie below `shift`. */
function factor(
  stiffness: Float64Array,
  mass: Float64Array,
  shift: number,
  out: Float64Array,
): number {
  let below = 0;
  for (let at = 0; at < out.length; at += BAND) {
    const reach = Math.min(BAND - 1, at / BAND);
    for (let d = reach; d >= 0; d--) {
      let entry = stiffness[at + d] - shift * mass[at + d];
      for (let e = reach; e > d; e--)
        entry -= out[at + e] * out[at - BAND * e] * out[at - BAND * d + e - d];
      out[at + d] = d > 0 ? entry / out[at - BAND * d] : entry || Number.EPSILON * stiffness[at];
    }
    if (out[at] < 0) below++;
  }
  return below;
}

function solveInPlace(factors: Float64Array, x: Float64Array): void {
  for (let i = 0; i < x.length; i++)
    for (let d = 1; d < BAND && d <= i; d++) x[i] -= factors[BAND * i + d] * x[i - d];
  for (let i = x.length - 1; i >= 0; i--) {
    x[i] /= factors[BAND * i];
    for (let d = 1; d < BAND && i + d < x.length; d++)
      x[i] -= factors[BAND * (i + d) + d] * x[i + d];
  }
}

function multiply(matrix: Float64Array, x: Float64Array, out: Float64Array): void {
  for (let i = 0; i < x.length; i++) {
    out[i] = matrix[BAND * i] * x[i];
    for (let d = 1; d < BAND && d <= i; d++) {
      out[i] += matrix[BAND * i + d] * x[i - d];
      out[i - d] += matrix[BAND * i + d] * x[i];
    }
  }
}

/** The lowest solutions of `K x = λ M x`, of unit modal mass. Bisection isolates each, and inverse iteration refines it. */
export function lowestEigenpairs(
  stiffness: Float64Array,
  mass: Float64Array,
  count: number,
): { value: number; vector: Float64Array }[] {
  const factors = new Float64Array(stiffness.length);
  const load = new Float64Array(stiffness.length / BAND);
  let low = 1e-6;
  return range(count).map((mode) => {
    let high = 4 * low;
    while (factor(stiffness, mass, high, factors) <= mode) [low, high] = [high, 4 * high];
    while (high > 1.005 * low) {
      const middle = Math.sqrt(low * high);
      if (factor(stiffness, mass, middle, factors) <= mode) low = middle;
      else high = middle;
    }
    const vector = new Float64Array(load.length);
    // A free end moves in every mode.
    load.fill(0)[load.length - 2] = 1;
    let value = low;
    factor(stiffness, mass, low, factors);
    for (let round = 0; round < 6; round++) {
      vector.set(load);
      solveInPlace(factors, vector);
      const work = dot(vector, load);
      multiply(mass, vector, load);
      const modalMass = dot(vector, load);
      value = low + work / modalMass;
      const scale = modalMass ** -0.5;
      for (let i = 0; i < load.length; i++) {
        vector[i] *= scale;
        load[i] *= scale;
      }
    }
    return { value, vector };
  });
}
