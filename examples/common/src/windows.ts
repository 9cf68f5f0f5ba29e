import {
  argmax,
  groupBy,
  type Label,
  type Records,
  range,
  ShmError,
  selectRecords,
} from '@shm/core';
import { findFaults } from '@shm/monitor';

type Faults = Readonly<ReturnType<typeof findFaults>>;

function noUsableWindow(name: string, [{ channel, kind }]: Faults, advice?: string): ShmError {
  const cause = `channel ${channel} ${kind === 'gap' ? 'has a gap' : 'is flat'}`;
  return new ShmError(
    'NOT_ENOUGH_DATA',
    `${name} has no usable window: ${cause}${advice ? `; ${advice}` : ''}`,
  );
}

/** A recording's windows, less those with a gap or a dead channel. `unused` channels may be flat. */
export function withoutFaults(
  name: string,
  windows: Records,
  { unused, advice }: { readonly unused?: readonly number[]; readonly advice: string },
): Records {
  const faults = findFaults(windows, unused);
  const faulty = new Set(faults.map(({ record }) => record));
  const usable = range(windows.data.shape[0]).filter((row) => !faulty.has(row));
  if (usable.length === 0) throw noUsableWindow(name, faults, advice);
  return selectRecords(windows, usable);
}

/** The commonest label of a recording's windows, how many have it, and how many have any. */
export function vote(
  name: string,
  { labels, faults }: { readonly labels: readonly (Label | null)[]; readonly faults: Faults },
): { label: Label; votes: number; usable: number } {
  const usable = labels.filter((label) => label !== null);
  if (usable.length === 0) throw noUsableWindow(name, faults);
  const groups = [...groupBy(usable, (label) => label).values()];
  const winners = groups[argmax(groups.map(({ length }) => length))];
  return { label: winners[0], votes: winners.length, usable: usable.length };
}
