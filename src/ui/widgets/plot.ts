import { barX, lineY, plot, ruleX, ruleY, type PlotOptions } from '@observablehq/plot';
import { numberIn, type Widget } from '../../session/content/widget';

/** The tokens' hues. Their own lightness is made for text. */
export const SERIES_COLOURS = ['blue', 'amber', 'teal', 'violet', 'red', 'green'].map(
  (name) => `oklch(from var(--${name}) 0.66 0.14 h)`,
);

/** In pixels, at the chart's font size. */
const CHARACTER_WIDTH = 6.5;
const BAR_HEIGHT = 14;
const LINE_CHART_HEIGHT = 220;
const MAX_LABEL_LENGTH = 18;
/** Past this many, dots would hide the line. */
const MAX_DOTS = 40;

interface Point {
  /** Rows are placed by their index, since two may have one label. */
  readonly row: number;
  readonly series: number;
  readonly value: number;
  readonly title: string;
}

export function draw(widget: Widget, width: number): Element {
  const [, ...names] = widget.columns;
  const points = widget.rows.flatMap(([label = '', ...cells], row) =>
    cells.map((cell, series) => ({
      row,
      series,
      value: numberIn(cell),
      title: `${label}\n${names[series] ?? ''}: ${cell}`,
    })),
  );
  const chart = plot({
    width,
    style: { fontFamily: 'inherit', fontSize: '11px' },
    color: { type: 'categorical', domain: names.map((_, series) => series), range: SERIES_COLOURS },
    ...(widget.type === 'bar' ? bars(widget, points) : lines(widget, points, width)),
  });
  // Its frame names it, and the table below it holds its data.
  chart.ariaHidden = 'true';
  return chart;
}

function labelsOf({ rows }: Widget): { labelAt: (row: number) => string; labelWidth: number } {
  const labels = rows
    .map(([label]) => String(label))
    .map((text) =>
      text.length > MAX_LABEL_LENGTH ? `${text.slice(0, MAX_LABEL_LENGTH - 1)}…` : text,
    );
  const labelWidth = Math.max(...labels.map(({ length }) => length)) * CHARACTER_WIDTH + 14;
  return { labelAt: (row) => labels[row] ?? '', labelWidth };
}

/** Bars lie on their side, where a narrow pane has room for their labels. */
function bars(widget: Widget, points: Point[]): PlotOptions {
  const { labelAt, labelWidth } = labelsOf(widget);
  return {
    height: points.length * BAR_HEIGHT + widget.rows.length * 8 + 30,
    marginTop: 2,
    marginBottom: 24,
    marginLeft: labelWidth,
    x: { label: null, grid: true, nice: true, tickSpacing: 64 },
    y: { axis: null, type: 'band', padding: 0.08 },
    fy: { label: null, axis: 'left', padding: 0.25, tickFormat: labelAt },
    marks: [
      barX(points, { fy: 'row', y: 'series', x: 'value', fill: 'series', title: 'title' }),
      ruleX([0], { strokeOpacity: 0.4 }),
    ],
  };
}

function lines(widget: Widget, points: Point[], width: number): PlotOptions {
  const { rows, columns } = widget;
  const { labelAt, labelWidth } = labelsOf(widget);
  const places = rows.map(([label = '']) => numberIn(label));
  const isNumeric = !places.some(Number.isNaN);
  const x = ({ row }: Point): number => (isNumeric ? (places[row] ?? 0) : row);
  const step = Math.ceil((rows.length * labelWidth) / (width - 60));
  const ticks = isNumeric
    ? { tickFormat: String, tickSpacing: 64 }
    : { tickFormat: labelAt, ticks: [...rows.keys()].filter((row) => row % step === 0) };
  return {
    height: LINE_CHART_HEIGHT,
    marginTop: 10,
    marginBottom: 38,
    marginLeft: 52,
    marginRight: labelWidth / 2,
    x: { label: columns[0], labelAnchor: 'center', labelArrow: false, inset: 6, ...ticks },
    y: { label: null, grid: true, nice: true },
    marks: [
      ruleY([0], { strokeOpacity: 0.4 }),
      lineY(
        points.toSorted((a, b) => x(a) - x(b)),
        { x, y: 'value', stroke: 'series', marker: rows.length <= MAX_DOTS && 'circle' },
      ),
    ],
  };
}
