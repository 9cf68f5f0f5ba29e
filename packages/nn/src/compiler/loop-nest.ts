import {
  emitStore,
  type FunctionBuilder,
  f32x4,
  type Variable,
  type Vector,
  v128,
} from '@shm/compute';
import { range } from '@shm/core';
import { longAxes } from './view.js';

/** A tensor in memory: a byte address, and a stride in elements for each axis of the loop. */
export interface Access {
  readonly address: number;
  readonly strides: readonly number[];
}

/** Reads and writes at the loop's current place. */
export interface Place {
  /** How many of the four lanes are inside the tensor. */
  readonly lanes: number;
  load(access: Access): Vector;
  store(access: Access, value: Vector): void;
}

/** What to emit for each run along the innermost axis. */
export interface RowBody {
  each(place: Place): void;
  /** After the run, back at its start with one lane. */
  finish?(place: Place): void;
}

/** The loop's axes, less those of one element, and joined where every access allows. */
function joinAxes(
  shape: readonly number[],
  accesses: readonly Access[],
): { extent: number; axis: number }[] {
  const loops: { extent: number; axis: number }[] = [];
  for (const axis of longAxes(shape)) {
    const outer = loops.at(-1);
    if (
      outer &&
      accesses.every(({ strides }) => strides[outer.axis] === strides[axis] * shape[axis])
    ) {
      Object.assign(outer, { extent: outer.extent * shape[axis], axis });
    } else loops.push({ extent: shape[axis], axis });
  }
  return loops;
}

/**
 * Emits nested loops over `shape`, four elements of the innermost axis at a time.
 * @param row Called before each innermost run. `varies` tells whether an access moves along it.
 */
export function emitLoopNest(
  fn: FunctionBuilder,
  shape: readonly number[],
  accesses: readonly Access[],
  row: (varies: (access: Access) => boolean, start: Place) => RowBody,
): void {
  const loops = joinAxes(shape, accesses);
  const inner = loops.at(-1) ?? { extent: 1, axis: -1 };
  const stepOf = ({ strides }: Access, axis: number = inner.axis): number => strides[axis] ?? 0;
  // Accesses that move alike share a pointer, and differ only by a constant address.
  const patternOf = (access: Access): string =>
    loops.map(({ axis }) => stepOf(access, axis)).join();
  const patterns = new Map(accesses.map((access) => [patternOf(access), access]));
  const pointers = new Map<string, Variable<'i32'>>(
    [...patterns.keys()].map((key) => [key, fn.integer(0)]),
  );
  const pointerOf = (access: Access): Variable<'i32'> =>
    pointers.get(patternOf(access)) as Variable<'i32'>;
  const move = (axis: number, elements: number): void => {
    for (const access of patterns.values())
      fn.advance(pointerOf(access), 4 * elements * stepOf(access, axis));
  };

  const placeOf = (lanes: number): Place => ({
    lanes,
    load(access: Access): Vector {
      const [pointer, step, { address }] = [pointerOf(access), stepOf(access), access];
      if (step === 1) return v128.load(pointer, address);
      return range(step === 0 ? 0 : lanes - 1).reduce(
        (vector, i) => f32x4.loadLane(pointer, address + 4 * step * (i + 1), vector, i + 1),
        f32x4.broadcast(pointer, address),
      );
    },
    store: (access, value) =>
      emitStore(fn, f32x4, pointerOf(access), access.address, value, lanes, stepOf(access)),
  });

  const emitLevel = (level: number): void => {
    if (level < loops.length - 1) {
      const { extent, axis } = loops[level];
      fn.repeat(extent, () => {
        emitLevel(level + 1);
        move(axis, 1);
      });
      move(axis, -extent);
      return;
    }
    const body = row((access) => stepOf(access) !== 0, placeOf(1));
    const vectors = Math.floor(inner.extent / 4);
    fn.repeat(vectors, () => {
      body.each(placeOf(4));
      move(inner.axis, 4);
    });
    if (inner.extent % 4 > 0) body.each(placeOf(inner.extent % 4));
    move(inner.axis, -4 * vectors);
    body.finish?.(placeOf(1));
  };
  emitLevel(0);
}

/** Emits `to = from`, element by element. */
export function emitCopy(
  fn: FunctionBuilder,
  shape: readonly number[],
  from: Access,
  to: Access,
): void {
  emitLoopNest(fn, shape, [from, to], () => ({
    each: (place) => place.store(to, place.load(from)),
  }));
}
