import {
  checkInteger,
  checkNumber,
  createRandom,
  type FitOptions,
  mapValues,
  reportProgress,
  ShmError,
  type TraceEpoch,
} from '@shm/core';
import { compiledEngine } from './compiler/engine.js';
import {
  type Buffers,
  type Engine,
  filled,
  type Session,
  type Shapes,
  type Variables,
} from './engine.js';
import { initialiseAll, type Module } from './layers.js';
import type { Optimiser } from './optimisers.js';
import { initialSlots, type Objective, scalarName, trainingStep } from './training-step.js';

/** What `afterEpoch` has to say. */
export interface EpochVerdict {
  /** The weights of the epoch with the highest score are kept. Without scores, the last are. */
  readonly score?: number;
  /** Ends training now. */
  readonly stop?: boolean;
}

/** One training run. `progress` goes from 0 at the first step towards 1. */
export interface Training {
  readonly modules: readonly Module[];
  readonly objective: Objective;
  readonly optimiser: Optimiser;
  readonly learningRate: number | ((progress: number) => number);
  readonly epochs: number;
  readonly stepsPerEpoch: number;
  /** The shape of everything that `nextBatch` supplies. */
  readonly feeds: Shapes;
  /** Fills the arrays for the coming step. They keep what the last call left in them. */
  nextBatch(feeds: Buffers, progress: number): void;
  afterEpoch?(epoch: number, session: Session): EpochVerdict | undefined;
  /** Called once at the end, with the session set back to the selected epoch. */
  afterTraining?(selectedEpoch: number, session: Session): void;
}

/** Options of a fit that trains a network. */
export interface TrainOptions extends FitOptions {
  /** Default: the step compiler. */
  readonly engine?: Engine;
}

/** The result of {@link train}. */
export interface Trained {
  /** The parameters and buffers of the selected epoch. */
  readonly variables: Variables;
  readonly epochs: readonly TraceEpoch[];
  readonly selectedEpoch: number;
}

const PAUSE_MS = 100;

/**
 * The training loop of every neural method.
 * @throws `DIVERGED` if the loss stops being finite.
 * @example
 * const { variables, epochs } = await train({ ...training, epochs: 3 }, { seed: 1 });
 * epochs.map(({ losses }) => losses.loss);
 */
export async function train(training: Training, options: TrainOptions = {}): Promise<Trained> {
  const { optimiser, learningRate } = training;
  const stepsPerEpoch = checkInteger('stepsPerEpoch', training.stepsPerEpoch, 1);
  const total = checkInteger('epochs', training.epochs, 1) * stepsPerEpoch;
  const random = createRandom(options.seed);
  const { parameters, buffers } = initialiseAll(training.modules, random.fork('weights'));
  const session = (options.engine ?? compiledEngine).open(
    { ...parameters, ...buffers, ...initialSlots(parameters, optimiser) },
    random.fork('noise'),
  );
  const scalars = Object.keys(optimiser.scalars(1, 1)).map((name) => [name, scalarName(name)]);
  const shapes: Shapes = {
    ...training.feeds,
    ...Object.fromEntries(scalars.map(([, feed]) => [feed, []])),
  };
  const run = session.compile(
    trainingStep(training.objective, optimiser, Object.keys(parameters)),
    shapes,
  );
  const feeds = mapValues(shapes, (shape) => filled(shape).data);
  const checkpoint = (): Variables =>
    mapValues({ ...parameters, ...buffers }, (_, name) => session.read(name));

  const epochs: TraceEpoch[] = [];
  let best: { score: number; epoch: number; variables: Variables } | undefined;
  let reported = performance.now();
  for (let epoch = 1, step = 0; step < total; epoch++) {
    const losses: Record<string, number> = {};
    do {
      const progress = step++ / total;
      const rate = checkNumber(
        'learningRate',
        typeof learningRate === 'number' ? learningRate : learningRate(progress),
        0,
      );
      const values = optimiser.scalars(step, rate);
      for (const [name, feed] of scalars) feeds[feed][0] = values[name];
      training.nextBatch(feeds, progress);
      const outputs = run(feeds);
      if (!Number.isFinite(outputs.loss[0])) {
        throw new ShmError(
          'DIVERGED',
          `the loss became ${outputs.loss[0]} in epoch ${epoch}; lower learningRate from ${rate}, or check the inputs`,
        );
      }
      for (const name in outputs)
        losses[name] = (losses[name] ?? 0) + outputs[name][0] / stepsPerEpoch;
      if (step % stepsPerEpoch === 0 || performance.now() - reported > PAUSE_MS) {
        await reportProgress(options, { stage: 'training', done: step, total });
        reported = performance.now();
      }
    } while (step % stepsPerEpoch !== 0);

    const { score, stop } = training.afterEpoch?.(epoch, session) ?? {};
    epochs.push(score === undefined ? { epoch, losses } : { epoch, losses, score });
    if (score !== undefined && score > (best?.score ?? -Infinity))
      best = { score, epoch, variables: checkpoint() };
    if (stop) break;
  }
  const selectedEpoch = best?.epoch ?? epochs.length;
  const variables = best?.variables ?? checkpoint();
  session.write(variables);
  training.afterTraining?.(selectedEpoch, session);
  return { variables, epochs, selectedEpoch };
}
