import { BAND, lowestEigenpairs } from './banded.js';

/** A cantilever of equal Euler-Bernoulli elements, in SI units. Node 0 is the root. */
export interface Beam {
  readonly length: number;
  readonly massPerLength: number;
  /** EI of each element. */
  readonly stiffness: readonly number[];
  /** The clamp is a rotational spring, in N m/rad. */
  readonly rootStiffness: number;
  readonly pointMasses: readonly { readonly node: number; readonly mass: number }[];
}

/** A mode of unit modal mass. */
export interface BeamMode {
  /** In Hz. */
  readonly frequency: number;
  /** The deflection at a node, or a small distance `beyond` it. */
  deflection(node: number, beyond?: number): number;
}

// Hermite element matrices for [w1, h θ1, w2, h θ2].
const STIFFNESS = [
  [12, 6, -12, 6],
  [6, 4, -6, 2],
  [-12, -6, 12, -6],
  [6, 2, -6, 4],
];
const MASS = [
  [156, 22, 54, -13],
  [22, 4, 13, -3],
  [54, 13, 156, -22],
  [-13, -3, -22, 4],
];

/** The lowest `count` modes. */
export function beamModes(beam: Beam, count: number): BeamMode[] {
  const h = beam.length / beam.stiffness.length;
  const size = 2 * beam.stiffness.length + 2;
  // The root does not deflect, so its row and column are left out.
  const [stiffness, mass] = [
    new Float64Array(BAND * (size - 1)),
    new Float64Array(BAND * (size - 1)),
  ];
  const add = (matrix: Float64Array, i: number, j: number, value: number): void => {
    if (j > 0) matrix[BAND * (i - 1) + i - j] += value;
  };
  for (const [element, rigidity] of beam.stiffness.entries()) {
    for (let i = 0; i < 4; i++) {
      for (let j = 0; j <= i; j++) {
        add(stiffness, 2 * element + i, 2 * element + j, (rigidity / h ** 3) * STIFFNESS[i][j]);
        add(mass, 2 * element + i, 2 * element + j, ((beam.massPerLength * h) / 420) * MASS[i][j]);
      }
    }
  }
  add(stiffness, 1, 1, beam.rootStiffness / h ** 2);
  for (const point of beam.pointMasses) add(mass, 2 * point.node, 2 * point.node, point.mass);

  return lowestEigenpairs(stiffness, mass, count).map(({ value, vector }) => {
    const shape = new Float64Array(size);
    shape.set(vector, 1);
    const sign = Math.sign(shape[size - 2]);
    return {
      frequency: Math.sqrt(value) / (2 * Math.PI),
      deflection: (node, beyond = 0) =>
        sign * (shape[2 * node] + (shape[2 * node + 1] * beyond) / h),
    };
  });
}
