import { range } from '@shm/core';
import { CholeskyDecomposition, EigenvalueDecomposition, inverse, Matrix } from 'ml-matrix';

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
  const [stiffness, mass] = [Matrix.zeros(size, size), Matrix.zeros(size, size)];
  const add = (matrix: Matrix, i: number, j: number, value: number): Matrix =>
    matrix.set(i, j, matrix.get(i, j) + value);
  for (const [element, rigidity] of beam.stiffness.entries()) {
    for (const i of range(4)) {
      for (const j of range(4)) {
        add(stiffness, 2 * element + i, 2 * element + j, (rigidity / h ** 3) * STIFFNESS[i][j]);
        add(mass, 2 * element + i, 2 * element + j, ((beam.massPerLength * h) / 420) * MASS[i][j]);
      }
    }
  }
  add(stiffness, 1, 1, beam.rootStiffness / h ** 2);
  for (const point of beam.pointMasses) add(mass, 2 * point.node, 2 * point.node, point.mass);

  // The root does not deflect. With M = L L', the problem becomes a symmetric one in L' φ.
  const free = (matrix: Matrix): Matrix => matrix.subMatrix(1, size - 1, 1, size - 1);
  const unscale = inverse(new CholeskyDecomposition(free(mass)).lowerTriangularMatrix);
  const reduced = unscale.mmul(free(stiffness)).mmul(unscale.transpose());
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(reduced, {
    assumeSymmetric: true,
  });
  const shapes = unscale.transpose().mmul(eigenvectorMatrix.subMatrix(0, size - 2, 0, count - 1));
  return range(count).map((mode) => {
    const shape = [0, ...shapes.getColumn(mode)];
    const sign = Math.sign(shape[size - 2]);
    return {
      frequency: Math.sqrt(realEigenvalues[mode]) / (2 * Math.PI),
      deflection: (node, beyond = 0) =>
        sign * (shape[2 * node] + (shape[2 * node + 1] * beyond) / h),
    };
  });
}
