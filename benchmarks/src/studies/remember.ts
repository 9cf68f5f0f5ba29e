import { type Records, range, rowOf, selectRecords, toMatrix } from '@shm/core';
import type { FeatureExtractor } from '@shm/monitor';

/** The same features, computed once for each window however many fits ask for them. */
export function remembering(
  features: FeatureExtractor,
  known: Map<string, Float64Array> = new Map(),
): FeatureExtractor {
  const { stretched, state } = features;
  const settings = JSON.stringify(state);
  return {
    ...features,
    stretched: stretched && ((factor) => remembering(stretched(factor), known)),
    extract(records: Records) {
      const keys = range(records.data.shape[0]).map(
        (row) => `${settings} ${records.recording?.[row]} ${records.time?.[row]}`,
      );
      const missing = range(keys.length).filter((row) => !known.has(keys[row]));
      if (missing.length > 0) {
        const rows = features.extract(selectRecords(records, missing));
        for (const [i, row] of missing.entries()) known.set(keys[row], rowOf(rows, i));
      }
      return toMatrix(keys.map((key) => known.get(key) as Float64Array));
    },
  };
}
