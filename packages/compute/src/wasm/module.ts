import { type Code, list, name, sized, toBytes, unsigned } from './encoding.js';
import { type Expression, type Int, i32, int, type ValueType } from './scalar.js';

const TYPE_CODES: Readonly<Record<ValueType, number>> = { i32: 0x7f, v128: 0x7b };
const [BLOCK, LOOP, END, BRANCH_IF, NO_RESULT] = [0x02, 0x03, 0x0b, 0x0d, 0x40];
const [LESS_UNSIGNED, NOT_LESS_UNSIGNED] = [0x49, 0x4f];

/** A local variable: an expression that can also be assigned. */
export type Variable<T extends ValueType> = Expression<T> & { readonly index: number };

function variable<T extends ValueType>(index: number): Variable<T> {
  return Object.assign([0x20, unsigned(index)], { index });
}

/**
 * Builds one function of integer parameters, which works on memory and returns nothing.
 *
 * @example
 * const fn = new FunctionBuilder(2);
 * const [at, end] = fn.parameters;
 * fn.until(at, end, 16, () => fn.emit(v128.store(at, 0, f32x4.constant(0))));
 * const clear = assemble([fn], { clear: 0 });
 */
export class FunctionBuilder {
  readonly parameters: readonly Variable<'i32'>[];
  private readonly locals: ValueType[] = [];
  private readonly body: Code[] = [];

  constructor(parameterCount: number) {
    this.parameters = Array.from({ length: parameterCount }, (_, i) => variable<'i32'>(i));
  }

  emit(statement: Code): void {
    this.body.push(statement);
  }

  private declare<T extends ValueType>(type: T, value: Expression<T>): Variable<T> {
    const local = variable<T>(this.parameters.length + this.locals.push(type) - 1);
    this.set(local, value);
    return local;
  }

  /** Evaluates `value` here, once, into a new variable. */
  integer(value: Int): Variable<'i32'> {
    return this.declare('i32', int(value));
  }

  /** Evaluates `value` here, once, into a new variable. */
  vector(value: Expression<'v128'>): Variable<'v128'> {
    return this.declare('v128', value);
  }

  set<T extends ValueType>(target: Variable<T>, value: Expression<T>): void {
    this.emit([value, 0x21, unsigned(target.index)]);
  }

  advance(target: Variable<'i32'>, step: Int): void {
    if (step !== 0) this.set(target, i32.add(target, step));
  }

  /** `for (; counter < end; counter += step) body()`, comparing without sign. */
  until(counter: Variable<'i32'>, end: Int, step: Int, body: () => void): void {
    const limit = typeof end === 'number' ? int(end) : this.integer(end);
    this.emit([BLOCK, NO_RESULT, counter, limit, NOT_LESS_UNSIGNED, BRANCH_IF, 0, LOOP, NO_RESULT]);
    body();
    this.advance(counter, step);
    this.emit([counter, limit, LESS_UNSIGNED, BRANCH_IF, 0, END, END]);
  }

  /** Runs `body` `count` times. */
  repeat(count: Int, body: () => void): void {
    if (count === 1) body();
    else if (count !== 0) this.until(this.integer(0), count, 1, body);
  }

  /** Calls the function at `index` in the list given to {@link assemble}. */
  call(index: number, ...values: Int[]): void {
    this.emit([values.map(int), 0x10, unsigned(index)]);
  }

  encode(): Code {
    return sized([list(this.locals.map((type) => [1, TYPE_CODES[type]])), this.body, END]);
  }
}

/**
 * A module that imports `env.memory` and exports the functions at the given indices.
 *
 * @example
 * const bytes = assemble([new FunctionBuilder(0)], { idle: 0 });
 * new Arena('nothing').instantiate(compileModule(bytes)).idle();
 */
export function assemble(
  functions: readonly FunctionBuilder[],
  exports: Readonly<Record<string, number>>,
): Uint8Array<ArrayBuffer> {
  const section = (id: number, items: readonly Code[]): Code => [id, sized(list(items))];
  return Uint8Array.from(
    toBytes([
      [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      section(
        1,
        functions.map((fn) => [0x60, list(fn.parameters.map(() => TYPE_CODES.i32)), 0]),
      ),
      section(2, [[name('env'), name('memory'), 2, 0, 0]]),
      section(
        3,
        functions.map((_, index) => unsigned(index)),
      ),
      section(
        7,
        Object.entries(exports).map(([key, index]) => [name(key), 0, unsigned(index)]),
      ),
      section(
        10,
        functions.map((fn) => fn.encode()),
      ),
    ]),
  );
}
