import {
  argmax,
  argmin,
  checkChoice,
  createMatrix,
  type Matrix,
  mapMatrix,
  range,
  rowsOf,
  selectRows,
  stackRows,
  transpose,
} from '@shm/core';
import type { ByDomain } from './history.js';
import { principalPlane } from './projection.js';
import type { Embedded } from './prototypes.js';
import { tsne } from './tsne/tsne.js';

/** Which plane to use. */
export interface RegionOptions {
  /** Default `'pca'`. */
  readonly method?: 'pca' | 'tsne';
  /** For t-SNE. */
  readonly seed?: number;
}

/** Both conditions on one plane, which is divided among the classes. */
export interface DecisionRegions extends ByDomain<Embedded> {
  readonly method: 'pca' | 'tsne';
  /** The share of the variance along each axis, for PCA. */
  readonly explained?: readonly number[];
  /** The least and greatest coordinate of the grid, for x and for y. */
  readonly bounds: readonly { readonly min: number; readonly max: number }[];
  /** `[y, x]`: the class index of the record nearest to each cell's middle. */
  readonly cells: Matrix;
}

const CELLS = 72;

/**
 * Maps both conditions by PCA or seeded t-SNE, and gives each place the class of its nearest
 * record. The grid has 72 cells each way.
 * @throws As {@link principalPlane} or {@link tsne} does.
 * @example
 * const { cells, bounds } = decisionRegions(source, target, { method: 'pca' });
 */
export function decisionRegions(
  source: Embedded,
  target: Embedded,
  options: RegionOptions = {},
): DecisionRegions {
  const method = checkChoice('method', options.method ?? 'pca', ['pca', 'tsne']);
  const all = stackRows(source.points, target.points);
  const { points, explained } =
    method === 'pca' ? principalPlane(all) : { points: tsne(all, options), explained: undefined };
  const [x, y] = rowsOf(transpose(points));
  const bounds = [x, y].map((values) => {
    const [min, max] = [values[argmin(values)], values[argmax(values)]];
    const margin = 0.08 * (max - min) || 1;
    return { min: min - margin, max: max + margin };
  });
  const classes = [...source.classes, ...target.classes];
  // Distances count cells, so that the regions agree with the picture whatever the axes' scales.
  const [across, up] = [x, y].map((values, axis) => {
    const { min, max } = bounds[axis];
    return values.map((value) => (CELLS * (value - min)) / (max - min) - 0.5);
  });
  const squares = new Float64Array(points.rows);
  const cells = mapMatrix(createMatrix(CELLS, CELLS), (_, r, c) => {
    for (let i = 0; i < squares.length; i++) squares[i] = (across[i] - c) ** 2 + (up[i] - r) ** 2;
    return classes[argmin(squares)];
  });
  const mapped = (domain: Embedded, first: number): Embedded => ({
    ...domain,
    points: selectRows(
      points,
      range(domain.points.rows).map((row) => first + row),
    ),
  });
  return {
    method,
    explained,
    bounds,
    cells,
    source: mapped(source, 0),
    target: mapped(target, source.points.rows),
  };
}
