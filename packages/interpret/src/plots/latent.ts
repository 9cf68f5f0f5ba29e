import { groupMeans, type Label, rowOf, rowsOf, stackRows, type TrainingTrace } from '@shm/core';
import { principalPlane } from '../projection.js';
import { type Embedded, gapHistory, prototypeGaps } from '../prototypes.js';
import { colourOf, drawChart, type Plot, percent, shortName, valueAxis } from './chart.js';
import { linePlot } from './lines.js';
import { barPlot } from './scores.js';

const GAP_AXIS = 'Gap / mean distance between classes';

/** Source and target records on the principal plane of a classifier's own space. */
export function latentPlot(source: Embedded, target: Embedded, classes: readonly Label[]): Plot {
  const { points, explained } = principalPlane(stackRows(source.points, target.points));
  const dots = (
    { classes: indices }: Embedded,
    first: number,
    style: (colour: string) => object,
  ): object[] =>
    indices.map((k, i) => ({
      value: [...rowOf(points, first + i)],
      itemStyle: style(colourOf(k)),
    }));
  const centres = rowsOf(
    groupMeans(points, [...source.classes, ...target.classes.map(() => -1)], classes.length),
  );
  const scatter = { type: 'scatter', silent: true, progressive: 0, color: '#555' };
  const ring = (colour: string): object => ({
    color: 'transparent',
    borderColor: colour,
    borderWidth: 1.2,
  });
  const svg = drawChart(
    {
      grid: { left: 16, right: 40, top: 40, bottom: 16 },
      legend: { top: 0, data: ['source', 'new condition'] },
      xAxis: valueAxis(`Component 1 (${percent(explained[0])} of variance)`, {
        scale: true,
        axisLabel: { show: false },
        nameGap: 12,
      }),
      yAxis: valueAxis(`Component 2 (${percent(explained[1])})`, {
        scale: true,
        axisLabel: { show: false },
        nameGap: 12,
      }),
      series: [
        {
          ...scatter,
          name: 'source',
          symbolSize: 9,
          itemStyle: ring('#555'),
          data: dots(source, 0, ring),
        },
        {
          ...scatter,
          name: 'new condition',
          symbol: 'triangle',
          symbolSize: 8,
          data: dots(target, source.points.rows, (color) => ({ color })),
        },
        {
          ...scatter,
          symbolSize: 1,
          labelLayout: { hideOverlap: true },
          data: centres.map((centre, k) => ({
            value: [...centre],
            label: {
              show: true,
              position: 'top',
              distance: 9,
              fontSize: 11,
              color: colourOf(k),
              textBorderColor: '#fff',
              textBorderWidth: 3,
              formatter: () => shortName(classes[k]),
            },
          })),
        },
      ],
    },
    440,
  );
  return {
    title: 'Latent space',
    caption:
      'Records as the classifier sees them, coloured by true state (source) and by decision (new condition). The triangles should form one cluster for each state, in the pattern of the rings.',
    svg,
  };
}

/** How far each class of the target lies from the same class of the source. */
export function prototypeGapPlot(
  source: Embedded,
  target: Embedded,
  classes: readonly Label[],
): Plot {
  return barPlot(classes, prototypeGaps(source, target, classes.length), {
    title: 'Prototype gaps',
    caption:
      'The distance between the two conditions for each state. A state with no bar was never predicted.',
    axis: GAP_AXIS,
  });
}

/** The prototype gaps through a training run. */
export function gapHistoryPlot(trace: TrainingTrace, classes: readonly Label[]): Plot {
  const history = gapHistory(trace);
  const x = history.map(({ epoch }) => epoch);
  return linePlot(
    classes.map((label, k) => ({ name: String(label), x, y: history.map(({ gaps }) => gaps[k]) })),
    {
      title: 'Prototype gaps during training',
      caption:
        'Gaps should shrink and settle. One that stays open marks a state that did not align.',
      xAxis: 'Epoch',
      yAxis: GAP_AXIS,
      mark: { x: trace.selectedEpoch, name: 'kept' },
    },
  );
}
