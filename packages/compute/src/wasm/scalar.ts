import { type Code, signed } from './encoding.js';

export type ValueType = 'i32' | 'v128';

/** Code that leaves one value of type `T` on the stack. */
export type Expression<T extends ValueType> = readonly Code[] & { readonly type?: T };

/** A 32-bit integer: an expression or a constant. Addresses count bytes. */
export type Int = Expression<'i32'> | number;

export function int(value: Int): Expression<'i32'> {
  return typeof value === 'number' ? [0x41, signed(value | 0)] : value;
}

type IntOperation = (a: Int, b: Int) => Expression<'i32'>;

function binary(opcode: number): IntOperation {
  return (a, b) => [int(a), int(b), opcode];
}

/**
 * Integer arithmetic. `div`, `rem` and `below` take no sign.
 *
 * @example
 * const clearNth = defineKernel((fn, list, n) => fn.emit(v128.store(i32.add(list, i32.mul(n, 16)), 0, f32x4.constant(0))));
 */
export const i32: Readonly<
  Record<'add' | 'sub' | 'mul' | 'div' | 'rem' | 'and' | 'below', IntOperation>
> & {
  select(condition: Int, a: Int, b: Int): Expression<'i32'>;
} = {
  div: binary(0x6e),
  rem: binary(0x70),
  below: binary(0x49),
  select: (condition, a, b) => [int(a), int(b), int(condition), 0x1b],
  add: binary(0x6a),
  sub: binary(0x6b),
  mul: binary(0x6c),
  and: binary(0x71),
};
