import { crossProducts, inverseCholesky, multiply, multiplyTransposed } from '@shm/compute';
import { createMatrix, dot, groupBy, range, rowOf, rowsOf, sum, toMatrix } from '@shm/core';
import { EigenvalueDecomposition } from 'ml-matrix';

/** Two equal stiffeners, mirrored about the middle of the plate. SI units. */
export interface StiffenerPair {
  /** 0 if they run along x, and 1 along y. */
  readonly axis: 0 | 1;
  /** From the middle of the plate to each. */
  readonly offset: number;
  /** EI. */
  readonly bending: number;
  /** GJ. */
  readonly torsion: number;
  readonly massPerLength: number;
}

/** A simply supported, orthotropic Kirchhoff plate with stiffeners. SI units. */
export interface StiffenedPlate {
  readonly sides: readonly [number, number];
  readonly thickness: number;
  readonly massPerArea: number;
  /** `D11`, `D22` and `D12 + 2 D66`. */
  readonly rigidity: { readonly x: number; readonly y: number; readonly mixed: number };
  readonly stiffeners: readonly StiffenerPair[];
}

/** Modes of unit modal mass. Points are in metres from the middle of the plate. */
export interface PlateModes {
  /** In radians a second. */
  readonly omega: readonly number[];
  /** The share of each mode's strain energy that lies in the skin. */
  readonly skinShare: readonly number[];
  deflection(x: number, y: number): number[];
  /** The sum of the two surface strains, which is what a piezoelectric disc feels. */
  strain(x: number, y: number): number[];
}

/** One product of sines: its half waves and wavenumber along each axis, and its ω² on the bare skin. */
interface Term {
  readonly order: number[];
  readonly k: number[];
  readonly square: number;
}

function termsOf({ sides, rigidity, massPerArea }: StiffenedPlate, maxFrequency: number): Term[] {
  const limit = (2 * Math.PI * maxFrequency) ** 2;
  const [across, up] = [rigidity.x, rigidity.y].map((value, axis) =>
    Math.ceil((((limit * massPerArea) / value) ** 0.25 * sides[axis]) / Math.PI),
  );
  return range(across * up)
    .map((i) => {
      const order = [1 + (i % across), 1 + Math.floor(i / across)];
      const k = order.map((count, axis) => (count * Math.PI) / sides[axis]);
      const square =
        (rigidity.x * k[0] ** 4 +
          2 * rigidity.mixed * (k[0] * k[1]) ** 2 +
          rigidity.y * k[1] ** 4) /
        massPerArea;
      return { order, k, square };
    })
    .filter(({ square }) => square <= limit);
}

function solve(
  { sides, massPerArea, stiffeners }: StiffenedPlate,
  terms: readonly Term[],
): { omega: number; shape: Float64Array }[] {
  const count = terms.length;
  const [stiffness, mass] = [createMatrix(count, count), createMatrix(count, count)];
  for (const [i, { square }] of terms.entries()) {
    stiffness.data[i * count + i] = square;
    mass.data[i * count + i] = 1;
  }
  for (const { axis, offset, bending, torsion, massPerLength } of stiffeners) {
    const other = 1 - axis;
    const scale = 4 / (sides[other] * massPerArea);
    const phases = terms.map(({ k }) => k[other] * (sides[other] / 2 + offset));
    for (const [i, a] of terms.entries()) {
      for (const [j, b] of terms.entries()) {
        if (a.order[axis] !== b.order[axis]) continue;
        const lift = scale * (Math.sin(phases[i]) * Math.sin(phases[j]));
        const twist = scale * a.k[other] * b.k[other] * Math.cos(phases[i]) * Math.cos(phases[j]);
        stiffness.data[i * count + j] +=
          bending * a.k[axis] ** 4 * lift + torsion * a.k[axis] ** 2 * twist;
        mass.data[i * count + j] += massPerLength * lift;
      }
    }
  }
  const whiten = inverseCholesky(mass);
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(
    rowsOf(multiplyTransposed(multiply(whiten, stiffness), whiten)),
    { assumeSymmetric: true },
  );
  const shapes = crossProducts(toMatrix(eigenvectorMatrix.to2DArray()), whiten);
  return realEigenvalues.map((square, mode) => ({
    omega: Math.sqrt(square),
    shape: rowOf(shapes, mode),
  }));
}

/** The modes up to `maxFrequency` in Hz, by Rayleigh-Ritz on the bare plate's modes up to 1.2 times that. */
export function stiffenedModes(plate: StiffenedPlate, maxFrequency: number): PlateModes {
  const { sides, massPerArea, thickness } = plate;
  // Mirrored stiffeners couple no even term with an odd one, which leaves four small problems.
  const families = [
    ...groupBy(
      termsOf(plate, 1.2 * maxFrequency),
      ({ order }) => `${order[0] % 2}${order[1] % 2}`,
    ).values(),
  ].map((terms) => {
    const modes = solve(plate, terms).filter(({ omega }) => omega <= 2 * Math.PI * maxFrequency);
    return { terms, modes };
  });
  const unit = 2 / Math.sqrt(sides[0] * sides[1] * massPerArea);
  const sampler =
    (weight: (term: Term) => number) =>
    (x: number, y: number): number[] =>
      families.flatMap(({ terms, modes }) => {
        const values = Float64Array.from(
          terms,
          (term) =>
            unit *
            weight(term) *
            Math.sin(term.k[0] * (x + sides[0] / 2)) *
            Math.sin(term.k[1] * (y + sides[1] / 2)),
        );
        return modes.map(({ shape }) => dot(shape, values));
      });
  return {
    omega: families.flatMap(({ modes }) => modes.map(({ omega }) => omega)),
    skinShare: families.flatMap(({ terms, modes }) =>
      modes.map(
        ({ omega, shape }) =>
          sum(terms.map(({ square }, i) => square * shape[i] ** 2)) / omega ** 2,
      ),
    ),
    deflection: sampler(() => 1),
    strain: sampler(({ k }) => (thickness / 2) * (k[0] ** 2 + k[1] ** 2)),
  };
}
