import { firstNonFinite, invalidArgument, type Matrix, ShmError } from '@shm/core';

/** Returns `points` if it is a matrix of finite numbers with at least one row and column. */
export function checkPoints(name: string, points: Matrix): Matrix {
  if (!(points?.data instanceof Float64Array))
    throw invalidArgument(name, points, 'a Matrix, as toMatrix returns');
  if (points.data.length === 0) throw new ShmError('NOT_ENOUGH_DATA', `${name} is empty`);
  const at = firstNonFinite(points.data);
  if (at < 0) return points;
  throw new ShmError(
    'NON_FINITE',
    `${name} holds ${points.data[at]} at row ${Math.floor(at / points.columns)}, column ${at % points.columns}`,
  );
}

/** Returns `points` if comparing every pair of its rows takes no more than minutes. */
export function checkPairable(name: string, points: Matrix): Matrix {
  if (!(points?.rows > 50_000)) return checkPoints(name, points);
  throw new ShmError(
    'LIMIT_EXCEEDED',
    `${name} has ${points.rows} rows; the limit is 50,000, so take a sample`,
  );
}
