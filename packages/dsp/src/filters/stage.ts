import { Arena } from '@shm/compute';

/** Samples that a filter works on at a time, so that they stay in the first-level cache. */
export const BLOCK = 2048;

const KEPT = 2 ** 20;
let kept: Arena | undefined;

function arenaFor(count: number): Arena {
  const arena = new Arena('a filter', 8 * count);
  arena.allocate(8 * count);
  return arena;
}

/** Memory with room for `count` doubles from address 0. It holds whatever its last user left. */
export function stageOf(count: number): Arena {
  if (count > KEPT) return arenaFor(count);
  kept ??= arenaFor(KEPT);
  return kept;
}
