import type { Label } from '@shm/core';
import { decodeModel, encodeModel } from '@shm/io';
import type { Monitor } from '../monitor.js';
import { restoreWatch, type Watch } from './watch.js';
import type { WatchState } from './watch-state.js';

/**
 * A watch's running state as the bytes of a model file. Its monitor, which never changes, is saved apart.
 * @example
 * const bytes = encodeWatch(createWatch(healthyMonitor));
 */
export function encodeWatch({ state }: Watch): Uint8Array {
  return encodeModel({ kind: 'watch', state });
}

/**
 * The watch in a model file's bytes. It refuses any monitor but the one that the watch was on.
 * @example
 * const bytes = encodeWatch(createWatch(healthyMonitor));
 * decodeWatch(bytes, healthyMonitor).update(nextDay);
 */
export function decodeWatch<L extends Label>(bytes: Uint8Array, monitor: Monitor<L>): Watch {
  return restoreWatch(monitor, decodeModel(bytes, 'watch') as WatchState);
}
