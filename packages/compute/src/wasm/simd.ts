import { type Code, unsigned } from './encoding.js';
import { supportsFusedMultiplyAdd } from './features.js';
import { type Expression, type Int, i32, int } from './scalar.js';

/** 128 bits: four float32 or two float64 lanes. */
export type Vector = Expression<'v128'>;

type Unary = (a: Vector) => Vector;
type Binary = (a: Vector, b: Vector) => Vector;

function op(opcode: number): (...operands: Code[]) => Vector {
  const code = [0xfd, unsigned(opcode)];
  return (...operands) => [operands, code];
}

function access(opcode: number, base: Int, offset: number, value: Code = []): Code[] {
  // The instruction's own offset is unsigned.
  if (offset < 0) return access(opcode, i32.add(base, offset), 0, value);
  return [op(opcode)(int(base), value), 0, unsigned(offset)];
}

/** Operations that do not depend on the lane type. */
export interface Bits {
  load(base: Int, offset?: number): Vector;
  store(base: Int, offset: number, value: Vector): Code;
  and: Binary;
  or: Binary;
  xor: Binary;
  /** Bits of `a` where `mask` is set, else of `b`. */
  select(a: Vector, b: Vector, mask: Vector): Vector;
}

/**
 * Loads, stores and bitwise operations.
 *
 * @example
 * const negate = defineKernel((fn, at) => fn.emit(v128.store(at, 0, v128.xor(v128.load(at), f32x4.constant(-0)))));
 */
export const v128: Bits = {
  load: (base, offset = 0) => access(0, base, offset),
  store: (base, offset, value) => access(11, base, offset, value),
  and: op(78),
  or: op(80),
  xor: op(81),
  select: op(82),
};

/** Lanes as 32-bit integers, for work on the bits of float32. */
export interface IntegerLanes {
  add: Binary;
  sub: Binary;
  shiftLeft(a: Vector, bits: number): Vector;
  shiftRight(a: Vector, bits: number): Vector;
  shiftRightUnsigned(a: Vector, bits: number): Vector;
  toFloat: Unary;
}

/**
 * Four 32-bit integer lanes.
 *
 * @example
 * const toFloats = defineKernel((fn, at) => fn.emit(v128.store(at, 0, i32x4.toFloat(v128.load(at)))));
 */
export const i32x4: IntegerLanes = {
  add: op(174),
  sub: op(177),
  shiftLeft: (a, bits) => op(171)(a, int(bits)),
  shiftRight: (a, bits) => op(172)(a, int(bits)),
  shiftRightUnsigned: (a, bits) => op(173)(a, int(bits)),
  toFloat: op(250),
};

/** Floating-point lanes of one precision. Comparisons give masks of all ones or all zeros. */
export interface Lanes
  extends Readonly<Record<'abs' | 'neg' | 'sqrt' | 'floor' | 'trunc', Unary>>,
    Readonly<Record<'add' | 'sub' | 'mul' | 'div' | 'eq' | 'ne' | 'lt' | 'le', Binary>> {
  readonly count: number;
  /** Of one lane. */
  readonly bytes: number;
  /** NaN in `a` is passed on; NaN in `b` is not. */
  readonly min: Binary;
  /** NaN in `a` is passed on; NaN in `b` is not. */
  readonly max: Binary;
  /** `a * b + c`, fused where the engine can. */
  multiplyAdd(a: Vector, b: Vector, c: Vector): Vector;
  /** The values, repeated to fill the lanes. */
  constant(...values: number[]): Vector;
  /** One number from memory, in every lane. */
  broadcast(base: Int, offset?: number): Vector;
  /** `vector`, with one lane replaced from memory. */
  loadLane(base: Int, offset: number, vector: Vector, lane: number): Vector;
  storeLane(base: Int, offset: number, vector: Vector, lane: number): Code;
  /** Lanes picked from `a` followed by `b`. */
  shuffle(a: Vector, b: Vector, lanes: readonly number[]): Vector;
}

function lanesOf(bytes: 4 | 8): Lanes {
  const opcode = (single: number, double: number): number => (bytes === 4 ? single : double);
  const either = (single: number, double: number): ReturnType<typeof op> =>
    op(opcode(single, double));
  const count = 16 / bytes;
  const [add, mul, fused] = [either(228, 240), either(230, 242), either(0x105, 0x107)];
  return {
    count,
    bytes,
    add,
    mul,
    abs: either(224, 236),
    neg: either(225, 237),
    sqrt: either(227, 239),
    floor: either(104, 117),
    trunc: either(105, 122),
    sub: either(229, 241),
    div: either(231, 243),
    min: either(234, 246),
    max: either(235, 247),
    eq: either(65, 71),
    ne: either(66, 72),
    lt: either(67, 73),
    le: either(69, 75),
    multiplyAdd: (a, b, c) => (supportsFusedMultiplyAdd() ? fused(a, b, c) : add(c, mul(a, b))),
    constant: (...values) => {
      const lanes = Array.from({ length: count }, (_, i) => values[i % values.length]);
      const { buffer } = bytes === 4 ? Float32Array.from(lanes) : Float64Array.from(lanes);
      return [op(12)(), [...new Uint8Array(buffer)]];
    },
    broadcast: (base, offset = 0) => access(opcode(9, 10), base, offset),
    loadLane: (base, offset, vector, lane) => [access(opcode(86, 87), base, offset, vector), lane],
    storeLane: (base, offset, vector, lane) => [access(opcode(90, 91), base, offset, vector), lane],
    shuffle: (a, b, lanes) => [
      op(13)(a, b),
      lanes.map((lane) => Array.from({ length: bytes }, (_, i) => lane * bytes + i)),
    ],
  };
}

/**
 * Four float32 lanes.
 *
 * @example
 * const relu = defineKernel((fn, at) => fn.emit(v128.store(at, 0, f32x4.max(v128.load(at), f32x4.constant(0)))));
 */
export const f32x4: Lanes = /* @__PURE__ */ lanesOf(4);

/**
 * Two float64 lanes.
 *
 * @example
 * const roots = defineKernel((fn, at) => fn.emit(v128.store(at, 0, f64x2.sqrt(v128.load(at)))));
 */
export const f64x2: Lanes = /* @__PURE__ */ lanesOf(8);
