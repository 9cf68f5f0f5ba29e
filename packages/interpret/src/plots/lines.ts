import { colourOf, drawChart, type Plot, shortName, valueAxis } from './chart.js';

/** One curve. NaN breaks it. */
export interface Curve {
  readonly name: string;
  readonly x: ArrayLike<number>;
  readonly y: ArrayLike<number>;
  /** Dots with no line between them. */
  readonly dots?: boolean;
}

/** The words of a plot. Give each axis its unit. */
export interface PlotText extends Omit<Plot, 'svg'> {
  readonly xAxis: string;
  readonly yAxis: string;
}

/** Curves on shared axes, with an optional vertical line. */
export function linePlot(
  curves: readonly Curve[],
  text: PlotText & { readonly mark?: { readonly x: number; readonly name: string } },
): Plot {
  const { title, caption, mark } = text;
  const hasLegend = curves.length > 1;
  const series = curves.map(({ name, x, y, dots }, i) => ({
    type: dots ? 'scatter' : 'line',
    symbolSize: 5,
    progressive: 0,
    sampling: 'minmax',
    name: shortName(name),
    data: Array.from(x, (at, j) => [at, y[j]]),
    silent: true,
    showSymbol: x.length <= 15,
    color: colourOf(i),
    // Beyond a few curves, colour alone no longer tells them apart.
    lineStyle: {
      width: 1.6,
      type: curves.length > 4 ? ['solid', 'dashed', 'dotted'][i % 3] : 'solid',
    },
    markLine:
      i === 0 && mark
        ? {
            symbol: 'none',
            lineStyle: { color: '#555' },
            label: { formatter: () => mark.name },
            data: [{ xAxis: mark.x }],
          }
        : undefined,
  }));
  const svg = drawChart({
    grid: { left: 16, right: hasLegend ? 150 : 24, top: 28, bottom: 16 },
    legend: {
      show: hasLegend,
      orient: 'vertical',
      right: 0,
      top: 24,
      itemGap: 7,
      itemStyle: { opacity: curves.some(({ dots }) => dots) ? 1 : 0 },
    },
    xAxis: valueAxis(text.xAxis, { scale: true }),
    yAxis: valueAxis(text.yAxis, { scale: true }),
    series,
  });
  return { title, caption, svg };
}
