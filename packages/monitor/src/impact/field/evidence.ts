import { pick, rowsOf, toMatrix } from '@shm/core';
import * as tf from '@tensorflow/tfjs-core';
import type { Evidence } from '../evidence.js';
import { type Framing, longFrame } from '../framing.js';
import { distances, type Point } from '../geometry.js';
import { krige, TABLE_STEPS, tabulate, tilesOf } from '../kriging.js';
import { type Field, fillTemplates } from './fit.js';
import { emptyTemplates, match, matchFeeds, matchShapes } from './match.js';
import { lowSpectra, whiten } from './spectra.js';

/** The likelihood assumes independent bins and exactly known calibration hits, so it overstates its case. */
const TRUST = 0.1;

/**
 * Matched-field location: compares a hit with the response that the calibration hits predict at each place.
 * @param points Where the calibration hits were said to be.
 */
export function fieldEvidence(
  field: Field,
  points: readonly Point[],
  places: readonly Point[],
  spacing: number,
  framing: Framing,
): Evidence {
  const { band, stretch, weights } = field;
  const tables = emptyTemplates(band, places.length);
  // Errors of aim are independent, so what neighbouring hits' moves share is the structure bending the field.
  const warp = {
    correlation: tabulate((z) => Math.exp((-z * z) / 2), 6),
    rate: TABLE_STEPS / (1.75 * spacing),
    nugget: 1,
  };
  for (const { members, neighbours } of tilesOf(places, points, spacing)) {
    const [known, own] = [pick(points, neighbours), pick(places, members)];
    const moves = toMatrix(
      neighbours.map((hit) => [0, 1].map((axis) => field.places[hit][axis] - points[hit][axis])),
    );
    const shared = rowsOf(
      krige(distances(known, known), moves, warp).predict(distances(own, known)).mean,
    );
    fillTemplates(
      tables,
      field,
      neighbours,
      own.map(([x, y], i): Point => [x + shared[i][0], y + shared[i][1]]),
      members,
    );
  }
  return {
    tables,
    feeds: matchShapes(band),
    measure: (burst) =>
      matchFeeds(
        whiten(lowSpectra(longFrame(burst, framing, stretch), band.bins), weights, band.channels),
        band,
      ),
    score: (tensors) => tf.mul(match(tensors).score, TRUST),
  };
}
