import type { Label } from '@shm/core';
import { BarChart, HeatmapChart, LineChart, ScatterChart } from 'echarts/charts';
import {
  GridComponent,
  LegendComponent,
  MarkLineComponent,
  VisualMapComponent,
} from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { LabelLayout } from 'echarts/features';
import { SVGRenderer } from 'echarts/renderers';

/** A drawn chart. */
export interface Plot {
  readonly title: string;
  /** How to read it. */
  readonly caption: string;
  /** A whole SVG document, in which all text is escaped. */
  readonly svg: string;
}

/** Paul Tol's muted and vibrant schemes, chosen for colour-blind readers. */
const COLOURS = [
  '#332288',
  '#ee7733',
  '#117733',
  '#33bbee',
  '#cc3311',
  '#999933',
  '#aa4499',
  '#44aa99',
  '#882255',
  '#0077bb',
  '#ddaa33',
  '#cc6677',
  '#555555',
];

export const colourOf = (index: number): string => COLOURS[index % COLOURS.length];
export const percent = (fraction: number): string => `${(100 * fraction).toFixed(1)}%`;

export function shortName(label: Label): string {
  const letters = [...String(label)];
  return letters.length > 22 ? `${letters.slice(0, 21).join('')}…` : letters.join('');
}

/** An axis of numbers. */
export function valueAxis(name: string, extra: object = {}): object {
  return {
    type: 'value',
    name,
    nameLocation: 'middle',
    nameGap: 30,
    splitLine: { lineStyle: { color: '#eceef1' } },
    axisLine: { onZero: false },
    ...extra,
  };
}

/** An axis of names, all shown. */
export function categoryAxis(
  name: string,
  labels: readonly Label[],
  extra: object = {},
  rotate: number = 0,
): object {
  return {
    type: 'category',
    name,
    nameLocation: 'middle',
    nameGap: 30,
    data: labels.map(shortName),
    axisLabel: { interval: labels.length > 40 ? 'auto' : 0, rotate },
    axisTick: { show: false },
    ...extra,
  };
}

/** Renders a chart to SVG, with no browser. */
export function drawChart(
  option: EChartsCoreOption,
  height: number = 400,
  width: number = 540,
): string {
  use([
    BarChart,
    HeatmapChart,
    LineChart,
    ScatterChart,
    GridComponent,
    LegendComponent,
    MarkLineComponent,
    VisualMapComponent,
    LabelLayout,
    SVGRenderer,
  ]);
  const chart = init(null, null, { renderer: 'svg', ssr: true, width, height });
  try {
    chart.setOption({
      animation: false,
      color: COLOURS,
      textStyle: { fontFamily: 'sans-serif' },
      grid: { left: 16, right: 20, top: 16, bottom: 16 },
      ...option,
    });
    return chart.renderToSVGString();
  } finally {
    chart.dispose();
  }
}
