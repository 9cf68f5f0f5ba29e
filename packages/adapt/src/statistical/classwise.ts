import {
  argmaxRows,
  type FitOptions,
  groupBy,
  type Matrix,
  mean,
  range,
  reportProgress,
  standardise,
} from '@shm/core';
import type { Adaptation, Adapter, Candidate, Classifier, Problem } from '../adapter.js';
import { discriminantOf, type GaussianClasses } from './gaussian.js';
import { doubtAbout } from './guard.js';
import { anchoredModel } from './healthy.js';
import { linearClassifier } from './linear.js';
import { balancedStart, fitMixture, type Mixture, type MixtureProblem } from './mixture.js';

/** Where classes are missing, a cluster's name rests on the source's classifier, which must be this sure of it. */
const MIN_AGREEMENT = 2 / 3;
/** Of the records known to be healthy. */
const MIN_RECOGNISED = 0.9;

interface Proposal extends Candidate {
  readonly classifier: Classifier;
  readonly assigned: readonly number[];
}

const decisions = (classifier: Classifier, features: Matrix): number[] =>
  argmaxRows(classifier.probabilities(features));

// The shares found are not kept: the structure's state may change after the fit.
const classifierAt = (model: GaussianClasses, { means }: Pick<Mixture, 'means'>): Classifier =>
  linearClassifier(discriminantOf({ ...model, means }));

/** The target holds every class: the clusters' arrangement alone names them, however far they moved. */
function everyClass({ model, rows }: MixtureProblem, mixture: Mixture, name: string): Proposal {
  const { assigned } = mixture;
  const classCount = model.means.rows;
  const fewest = Math.max(rows.rows / (4 * classCount), 2);
  const isFull =
    [...groupBy(assigned, (k) => k).values()].filter(({ length }) => length >= fewest).length ===
    classCount;
  return {
    name,
    assigned,
    classifier: classifierAt(model, mixture),
    doubt: isFull
      ? doubtAbout(model, rows, assigned)?.reason
      : 'the target does not show every class',
  };
}

/** The target holds some classes: the weakest are struck out until the rest are separate clusters. */
async function someClasses(
  problem: MixtureProblem,
  first: Mixture,
  votes: readonly number[],
): Promise<Proposal> {
  const { model, rows } = problem;
  const absent = new Set<number>();
  let mixture = first;
  for (
    let doubt = doubtAbout(model, rows, mixture.assigned);
    doubt;
    doubt = doubtAbout(model, rows, mixture.assigned)
  ) {
    const { assigned } = mixture;
    for (const k of range(model.means.rows))
      if (k === doubt.weakest || !assigned.includes(k)) absent.add(k);
    mixture = await fitMixture(problem, mixture.means, absent);
  }
  const { assigned } = mixture;
  const clusters = [...groupBy(range(rows.rows), (row) => assigned[row])];
  const agreement = (members: readonly number[]): number =>
    mean(members.map((row) => Number(votes[row] === assigned[row])));
  // A few stray rows may change their name; a cluster that carries the target may not.
  const isNamed =
    agreement(range(rows.rows)) >= MIN_AGREEMENT &&
    clusters.every(
      ([, members]) => 4 * members.length < rows.rows || agreement(members) >= MIN_AGREEMENT,
    );
  return {
    name: 'some classes',
    assigned,
    classifier: classifierAt(model, mixture),
    doubt: isNamed
      ? undefined
      : "the source's classifier does not agree on which states the clusters are",
  };
}

async function propose(
  model: GaussianClasses,
  features: Matrix,
  votes: readonly number[],
  options: FitOptions,
): Promise<Proposal[]> {
  let done = 0;
  const problem = {
    model,
    rows: standardise(features, model.scaling),
    pause: () => reportProgress(options, { stage: 'aligning', done: ++done, total: done + 40 }),
  };
  const [near, far] = [
    await fitMixture(problem, model.means),
    await fitMixture(problem, await balancedStart(problem)),
  ];
  const whole = [
    everyClass(problem, near, 'every class, near the source'),
    everyClass(problem, far, 'every class, in equal shares'),
  ];
  const proposals = [
    ...(far.likelihood > near.likelihood ? whole.reverse() : whole),
    await someClasses(problem, near, votes),
  ];
  await reportProgress(options, { stage: 'aligning', done: done + 1, total: done + 1 });
  return proposals;
}

async function fit(problem: Problem, options: FitOptions): Promise<Adaptation> {
  const { target, healthy, classCount } = problem;
  const model = anchoredModel(problem);
  const kept = classifierAt(model, model);
  const fallback = healthy
    ? `The source's classifier was aligned on ${healthy.features.rows} healthy records, and no further,`
    : "The source's classifier was kept";
  if (!target || classCount < 2)
    return {
      classifier: kept,
      summary: `${fallback} because ${target ? 'it has only one class' : 'no target records were given'}.`,
    };

  const votes = decisions(kept, target.features);
  const forgetsHealthy = ({ classifier }: Proposal): boolean =>
    healthy !== undefined &&
    mean(decisions(classifier, healthy.features).map((k) => Number(k === healthy.class))) <
      MIN_RECOGNISED;
  const proposals = (await propose(model, target.features, votes, options)).map((proposal) => ({
    ...proposal,
    doubt:
      proposal.doubt ??
      (forgetsHealthy(proposal) ? 'known-healthy records would be called damaged' : undefined),
  }));
  const accepted = proposals.find(({ doubt }) => doubt === undefined);
  const assigned = accepted?.assigned ?? votes;
  const shares = range(classCount).map((k) => mean(assigned.map((other) => Number(other === k))));
  const evidence = {
    shares,
    chosen: accepted?.name ?? 'source only',
    candidates: proposals.map(({ name, doubt }) => ({ name, doubt })),
  };
  if (!accepted)
    return {
      classifier: kept,
      evidence,
      summary: `${fallback} because ${proposals[0].doubt}, and ${proposals[2].doubt}.`,
    };
  const found = shares.filter(Boolean).length;
  const summary =
    found === classCount
      ? `Each class was moved to its own cluster: the ${assigned.length} target records fall into ${found} separate clusters, arranged as the source's classes are.`
      : `The ${assigned.length} target records show ${found} of the ${classCount} classes. Those were moved to their clusters, and the others by the same shift.`;
  return { classifier: accepted.classifier, evidence, summary };
}

/**
 * The default adapter. It estimates which classes the target holds, and moves them to their
 * clusters only as far as the evidence names them. Otherwise it keeps the source's classifier,
 * aligned on the healthy records if there are any.
 * @param options `compensate: false` stops `fitMonitor` from undoing a uniform change of frequency
 * first.
 * @example
 * const { evidence } = await fitAdapter(classwiseAlignment(), { source, target });
 * evidence?.shares; // [0.5, 0.5]
 */
export function classwiseAlignment({
  compensate = true,
}: {
  readonly compensate?: boolean;
} = {}): Adapter {
  return { name: 'class-wise alignment', compensate, fit };
}
