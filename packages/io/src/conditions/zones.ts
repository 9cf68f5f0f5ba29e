import { invalidArgument } from '@shm/core';
import { Info } from 'luxon';

const DAY = 86_400;

/** The instants at which a zone's clocks show `wall`: none in a skipped hour, and two in a repeated one, earliest first. */
export function instantsIn(timeZone: string): (wall: number) => number[] {
  const zone = Info.normalizeZone(String(timeZone).replace(/^(GMT)?(?=[-+]\d)/i, 'UTC'));
  if (!zone.isValid)
    throw invalidArgument(
      'timeZone',
      timeZone,
      'a zone such as "Europe/Berlin", or a fixed one such as "UTC" or "UTC+1"',
    );
  const offsetAt = (instant: number): number => 60 * zone.offset(1000 * instant);
  // Looking up an offset is slow, and few days have a change.
  const daily = new Map<number, number>();
  const offsetOn = (day: number): number => {
    if (!daily.has(day)) daily.set(day, offsetAt(day * DAY));
    return daily.get(day) as number;
  };
  return (wall) => {
    const [before, after] = [-1, 2].map((shift) => offsetOn(Math.floor(wall / DAY) + shift));
    if (before === after) return [wall - before];
    return [before, after]
      .filter((offset) => offsetAt(wall - offset) === offset)
      .map((offset) => wall - offset)
      .sort((a, b) => a - b);
  };
}
