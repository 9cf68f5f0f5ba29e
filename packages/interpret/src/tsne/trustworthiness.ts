import { checkInteger, checkLength, type Matrix } from '@shm/core';
import { checkPairable, checkPoints } from '../checks.js';
import { forEachSquaredDistances, smallest } from '../distances.js';

/**
 * From 0 to 1: how far the neighbours of each point on `map` are its neighbours in `points` too, as
 * scikit-learn's.
 * @param options `neighbours` defaults to 5, and must be under half the number of points.
 * @throws `LIMIT_EXCEEDED` above 50,000 points, `NON_FINITE` and `SHAPE_MISMATCH`.
 * @example
 * const score = trustworthiness(features, principalPlane(features).points);
 */
export function trustworthiness(
  points: Matrix,
  map: Matrix,
  options: { readonly neighbours?: number } = {},
): number {
  const { rows } = checkPairable('points', points);
  checkLength('map', { length: checkPoints('map', map).rows }, rows, 'point');
  const count = checkInteger('neighbours', options.neighbours ?? 5, 1, Math.ceil(rows / 2) - 1);
  const neighbours: number[][] = [];
  forEachSquaredDistances(map, (squares, row) => {
    squares[row] = Infinity;
    neighbours.push(smallest(squares, count));
  });
  let penalty = 0;
  forEachSquaredDistances(points, (squares, row) => {
    squares[row] = -1;
    for (const neighbour of neighbours[row]) {
      const reach = squares[neighbour];
      let rank = 0;
      for (let j = 0; j < rows; j++) rank += +(squares[j] < reach);
      penalty += Math.max(rank - count, 0);
    }
  });
  return 1 - (2 * penalty) / (rows * count * (2 * rows - 3 * count - 1));
}
