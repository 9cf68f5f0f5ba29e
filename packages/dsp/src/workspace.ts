import { Arena, type InPlaceFft, isSmooth, planComplexFft, planRealFft } from '@shm/compute';
import { ShmError } from '@shm/core';

const MOST_BYTES = 2 ** 31;

/** About what an FFT with two buffers takes. It refuses one past the limit, before any table is filled. */
export function checkedBytes(size: number, kind: 'real' | 'complex'): number {
  const isPacked = kind === 'real' && size % 2 === 0;
  const bytes = size * (isSmooth(size) ? (isPacked ? 36 : 64) : isPacked ? 92 : 160);
  if (bytes <= MOST_BYTES) return bytes;
  throw new ShmError(
    'LIMIT_EXCEEDED',
    `an FFT of ${size} points needs about ${Math.round(bytes / 2 ** 20)} MiB of working memory; the limit is 2 GiB`,
  );
}

/** An FFT of one size, with numbered buffers that it can work in. */
export class Workspace {
  readonly arena: Arena;
  readonly fft: InPlaceFft;
  /** Numbers in a buffer: the transform's, and a few to spare. */
  readonly capacity: number;
  private readonly buffers: number[] = [];

  constructor(size: number, kind: 'real' | 'complex') {
    this.capacity = (kind === 'real' ? size : 2 * size) + 4;
    this.arena = new Arena(`an FFT of ${size} points`, 1.5 * checkedBytes(size, kind));
    this.address(0);
    this.fft = (kind === 'real' ? planRealFft : planComplexFft)(this.arena, size);
  }

  address(buffer: number): number {
    // The extra bytes keep buffers from sharing cache sets.
    this.buffers[buffer] ??= this.arena.allocate(8 * this.capacity + 320);
    return this.buffers[buffer];
  }

  /** Valid until a buffer with a new number is first used. */
  view(buffer: number, length: number = this.capacity): Float64Array {
    return this.arena.doubles(this.address(buffer), length);
  }

  /** Copies `values` to a buffer, pads them with zeros, and returns the buffer's address. */
  load(buffer: number, values: Float64Array): number {
    this.view(buffer).fill(0, values.length).set(values);
    return this.address(buffer);
  }
}

const KEPT_WORKSPACES = 16;
const KEPT_BYTES = 2 ** 28;
const recent = new Map<string, Workspace>();
let latest: Workspace | undefined;

/**
 * A workspace from a small cache. Its buffers hold whatever their last user left, so one whose contents
 * must last is asked for by an `owner` of its own, and is filled by `prepare` when new.
 */
export function workspaceOf(
  size: number,
  kind: 'real' | 'complex',
  owner: string = '',
  prepare?: (fresh: Workspace) => void,
): Workspace {
  const key = `${kind} ${size} ${owner}`;
  let workspace = recent.get(key);
  if (workspace && workspace === latest) return workspace;
  if (!workspace) {
    workspace = new Workspace(size, kind);
    prepare?.(workspace);
  }
  latest = workspace;
  recent.delete(key);
  let bytes = [...recent.values()].reduce((total, { arena }) => total + arena.size, 0);
  for (const [oldest, { arena }] of recent) {
    // The last stays whatever its size, since resampling works in two by turns.
    if (recent.size === 1 || (recent.size < KEPT_WORKSPACES && bytes <= KEPT_BYTES)) break;
    recent.delete(oldest);
    bytes -= arena.size;
  }
  recent.set(key, workspace);
  return workspace;
}
