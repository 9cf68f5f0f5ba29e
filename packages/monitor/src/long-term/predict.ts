import { checkLayout, type Label, type Matrix, type Records } from '@shm/core';
import { type Monitor, type MonitorParts, OUTSIDE, type Prediction, UNKNOWN } from '../monitor.js';
import type { Baseline } from './baseline.js';
import { type Observed, observe } from './observations.js';

/** How a monitor that knows only healthy records decides. */
export function baselineDecisions<L extends Label>(
  { classes, layout, features }: MonitorParts<L>,
  baseline: Baseline,
): Pick<Monitor<L>, 'predict' | 'decide'> {
  const judge = (observed: Observed): Prediction<L> => {
    const found = baseline.assess(observed);
    return {
      labels: found.map((one) => {
        if (!one) return null;
        if (one.outside) return OUTSIDE;
        return one.novelty > 1 ? UNKNOWN : classes[0];
      }),
      probabilities: found.map((one) => [one ? 1 : Number.NaN]),
      novelty: found.map((one) => one?.novelty ?? Number.NaN),
      classes,
      faults: [...observed.faults],
    };
  };
  return {
    decide: (rows: Matrix) => judge({ rows, faults: [] }),
    predict(records: Records): Prediction<L> {
      checkLayout('records', records, layout, 'the monitor');
      return judge(observe(records, features, baseline.state.sensors));
    },
  };
}
