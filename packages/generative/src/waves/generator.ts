import {
  allocateRecords,
  checkChoice,
  checkInteger,
  checkNumber,
  createRandom,
  type Label,
  type Random,
  type RecordLayout,
  type Records,
  range,
  type Saved,
  ShmError,
  toRecords,
} from '@shm/core';

/** What to generate. */
export interface GenerateOptions<L extends Label> {
  readonly temperature: number;
  /** Default: every class, the healthy one too. */
  readonly states?: readonly L[];
  /** Records of each state. Default 30. */
  readonly count?: number;
  /** Allows a temperature outside `range`, where nothing supports the result. */
  readonly extrapolate?: boolean;
  readonly seed?: number;
}

/** What every generator knows of its data. */
export type Scope<L extends Label> = {
  readonly layout: { readonly [K in keyof RecordLayout]: RecordLayout[K] };
  /** The healthy label comes first. */
  readonly classes: readonly L[];
  /** The coldest and warmest healthy record. */
  readonly range: readonly [number, number];
};

/** Makes records of any known state at a chosen temperature. */
export interface DamageGenerator<L extends Label = Label> extends Saved, Scope<L> {
  /** @throws `INVALID_ARGUMENT` for a temperature outside `range`, unless `extrapolate` is set. */
  generate(options: GenerateOptions<L>): { records: Records; labels: L[] };
}

/** For a temperature and the index of a class, a function that draws one row. */
export type Sampler = (temperature: number, index: number) => (random: Random) => Float64Array;

export function createGenerator<L extends Label>(
  saved: Saved,
  { layout, classes, range: span }: Scope<L>,
  sampler: Sampler,
): DamageGenerator<L> {
  const generate = (options: GenerateOptions<L>): { records: Records; labels: L[] } => {
    const temperature = checkNumber('temperature', options?.temperature);
    if (!options.extrapolate && (temperature < span[0] || temperature > span[1])) {
      throw new ShmError(
        'INVALID_ARGUMENT',
        `temperature ${temperature} is outside the trained range, ${span[0]} to ${span[1]}; set extrapolate to allow it`,
      );
    }
    const count = checkInteger('count', options.count ?? 30, 1);
    const states = (options.states ?? classes).map((state) =>
      checkChoice('a state', state, classes),
    );
    const data = allocateRecords([states.length * count, layout.channelCount, layout.length], true);
    for (const [s, state] of states.entries()) {
      const draw = sampler(temperature, classes.indexOf(state));
      const random = createRandom(options.seed).fork(`${temperature} ${classes.indexOf(state)}`);
      for (const i of range(count)) data.data.set(draw(random), (s * count + i) * data.stride[0]);
    }
    const labels = states.flatMap((state) => range(count).map(() => state));
    const recording = labels.map(
      (state, i) =>
        `synthetic ${state}, ${temperature} °C, seed ${options.seed ?? 0}, run ${(i % count) + 1}`,
    );
    return {
      records: toRecords(data, {
        ...layout,
        recording,
        conditions: { temperature: labels.map(() => temperature) },
      }),
      labels,
    };
  };
  return Object.freeze({ ...saved, layout, classes, range: span, generate });
}
