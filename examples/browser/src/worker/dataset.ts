import {
  checkLayout,
  concatRecords,
  layoutOf,
  type RecordLayout,
  type Records,
  range,
  ShmError,
  windowRecords,
} from '@shm/core';
import { alwaysFlat } from '@shm/monitor';
import { type Labelled, withoutFaults } from 'example-common';

/** The labelled condition, or the new one. */
export type Role = 'source' | 'target';

/** One file, or one simulated run. */
export interface Recording {
  readonly name: string;
  readonly role: Role;
  /** Empty where the state is not known. */
  readonly label: string;
  readonly records: Records;
}

/** What the page is working on. */
export interface Dataset {
  readonly description: string;
  readonly recordings: readonly Recording[];
  /** Samples in a window. */
  readonly window: number;
}

/** A recording's windows, if they suit `layout`. */
export function windowsOf(
  { name, records }: Recording,
  layout: RecordLayout,
  owner: string,
): Records {
  const [count, , samples] = records.data.shape;
  const named = { ...records, recording: range(count).map(() => name) };
  if (samples < layout.length)
    throw new ShmError(
      'SHAPE_MISMATCH',
      `${name} has ${samples} samples, but ${owner} needs ${layout.length}`,
    );
  const windows = windowRecords(named, { length: layout.length });
  checkLayout(name, windows, layout, owner);
  return windows;
}

/** The windows of one condition, less those with a gap or a dead sensor; undefined if it has no recording. */
export function usableWindows({ recordings, window }: Dataset, role: Role): Labelled | undefined {
  const own = recordings.filter((recording) => recording.role === role);
  if (own.length === 0) return undefined;
  const [first] = recordings;
  const parts = own.map((recording) =>
    windowsOf(recording, { ...layoutOf(first.records), length: window }, first.name),
  );
  const unused = alwaysFlat(concatRecords(parts));
  const usable = parts.map((part, i) =>
    withoutFaults(own[i].name, part, { unused, advice: 'remove it' }),
  );
  return {
    records: concatRecords(usable),
    labels: usable.flatMap(({ data }, i) => range(data.shape[0]).map(() => own[i].label || null)),
  };
}
