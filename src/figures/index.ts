export type { ChartData } from "./chart-data.js";
export {
  type Distribution,
  type DistributionChartOptions,
  distributionChart,
  posteriorChart,
  termPosteriors,
  traceChart,
} from "./distribution-chart.js";
export { type BarChartOptions, barChart, dotChart, pairChart } from "./dot-chart.js";
export { type DisplayTable, estimateTable } from "./estimate-table.js";
export type { DotChartOptions } from "./figure.js";
export { type Chart, type ChartOptions, chartCaption } from "./frame.js";
export { type HeatmapChartOptions, heatmapChart } from "./heatmap-chart.js";
export { type LineChartOptions, lineChart } from "./line-chart.js";
export type { NumberOptions } from "./number-format.js";
export type { TableOptions } from "./paper-table.js";
export { saveAllFormats, saveFigure } from "./save-figure.js";
export { type Quoted, saveNumbers } from "./save-numbers.js";
export { type ScatterChartOptions, scatterChart } from "./scatter-chart.js";
export { type Selection, selectEstimates } from "./select-estimates.js";
export { renderSvg } from "./svg.js";
export { FIGURE_WIDTHS, figureTheme } from "./theme.js";
