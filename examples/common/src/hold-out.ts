import { pick, type Records, range, selectRecords, splitByRecording } from '@shm/core';

/** Windows, with the label of each where it is known. */
export interface Labelled {
  readonly records: Records;
  readonly labels: readonly (string | null)[];
}

export function subset({ records, labels }: Labelled, rows: readonly number[]): Labelled {
  return { records: selectRecords(records, rows), labels: pick(labels, rows) };
}

/**
 * Holds out 40% of the labelled recordings for scoring. If none can be spared, every record is
 * both fitted and judged, and judged without its label so that it cannot be scored.
 */
export function holdOut(data: Labelled, seed?: number): { fitted: Labelled; judged: Labelled } {
  const rows = range(data.labels.length);
  const known = rows.filter((row) => data.labels[row] !== null);
  const labelled = subset(data, known);
  const { train, test } = splitByRecording(labelled.records, {
    labels: labelled.labels as string[],
    testFraction: 0.4,
    seed,
  });
  if (test.length === 0) return { fitted: data, judged: { ...data, labels: rows.map(() => null) } };
  const unknown = rows.filter((row) => data.labels[row] === null);
  return {
    fitted: subset(data, [...pick(known, train), ...unknown]),
    judged: subset(labelled, test),
  };
}
