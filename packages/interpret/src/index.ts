export {
  type Comparison,
  describeComparison,
  type MethodOutcome,
  type Scores,
  scoreComparison,
} from './adaptation-report.js';
export { type Plot, percent } from './plots/chart.js';
export { type Grid, heatmapPlot } from './plots/heatmap.js';
export { gapHistoryPlot, latentPlot, prototypeGapPlot } from './plots/latent.js';
export { type Curve, linePlot, type PlotText } from './plots/lines.js';
export { type PointSet, type ScatterText, scatterPlot } from './plots/scatter.js';
export { accuracyPlot, barPlot, confusionPlot } from './plots/scores.js';
export { type Projection, principalPlane } from './projection.js';
export { type Embedded, gapHistory, prototypeGaps } from './prototypes.js';
export { type Report, renderReport, type Section, type Table } from './report.js';
export { type TsneOptions, tsne } from './tsne/tsne.js';
