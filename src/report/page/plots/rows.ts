import * as Plot from "@observablehq/plot";
import { type ChartRow, INK, PAPER, type RowChart } from "../../charts.js";
import type { Shown } from "../../view.js";
import {
  axisTitle,
  CHARACTER_WIDTH,
  type Drawing,
  extentOf,
  formatTick,
  NARROW,
  PADDING,
  phoneTicks,
  shortener,
  tickWidth,
} from "./svg.js";

const MAX_ROWS = 60;

/** Labelled rows along one axis. On a phone, each row's words stand above it. */
export function drawRows({
  rows: all,
  axis,
  rules = [],
  keys,
  fromZero = true,
  threaded,
}: RowChart): Drawing {
  const rows: readonly ChartRow[] =
    all.length > MAX_ROWS
      ? [...all.slice(0, MAX_ROWS), { label: `and ${all.length - MAX_ROWS} more in result.json` }]
      : all;
  return (width) => {
    const stacked = width <= NARROW;
    const widthOf = (text: Shown = ""): number => String(text).length * CHARACTER_WIDTH;
    const noteWidth = Math.max(...rows.map(({ note }) => widthOf(note)), 0);
    const labelWidth = Math.min(
      0.36 * width,
      Math.max(...rows.map(({ label, note }) => (note === undefined ? 0 : widthOf(label))), 0),
    );
    const endMargin = Math.max(
      PADDING + 8,
      4 +
        tickWidth(
          rows.flatMap(({ interval, bars = [] }) => [
            interval?.low ?? 0,
            interval?.high ?? 0,
            interval?.estimate ?? 0,
            ...bars.map(({ to }) => to),
          ]),
        ) /
          2,
    );
    const [marginLeft, marginRight] = stacked
      ? [endMargin, endMargin]
      : [labelWidth + 2 * PADDING + 4, noteWidth + 2 * PADDING + 4];
    const [marginTop, marginBottom] = [rules.some(({ label }) => label) ? 22 : 4, 44];

    let depth = 0;
    const placed = rows.map((row) => {
      const isHeading = row.note === undefined;
      // Where label and note cannot share a phone's line, the note goes under the label.
      const wraps = stacked && !isHeading && widthOf(row.label) + widthOf(row.note) > width - 2 * PADDING - 6;
      const textY = depth + (isHeading ? 17 : 13);
      const noteY = textY + (wraps ? 15 : 0);
      const y = stacked && !isHeading ? noteY + 17 : textY;
      depth = y + (row.beside ? 21 : 13);
      return { ...row, isHeading, textY, noteY, y };
    });
    const points = placed.flatMap(({ interval, y, colour = INK, hollow }) =>
      interval ? [{ ...interval, y, colour, hollow }] : [],
    );
    const besides = placed.flatMap(({ beside, y }) => (beside ? [{ ...beside, y: y + 10 }] : []));
    const bars = placed.flatMap(({ bars = [], y }) => bars.map((bar) => ({ ...bar, y })));
    const marks = placed.flatMap(({ marks = [], y }) => marks.map((at) => ({ at, y })));
    const threads = (threaded ? bars : []).flatMap(({ from, to, y }) => [
      { at: from, y, end: points.findLast((point) => point.y < y && point.estimate === from)?.y },
      { at: to, y, end: points.find((point) => point.y > y)?.y },
    ]);
    const domain = extentOf([
      fromZero ? 0 : null,
      ...[...rules, ...marks].map(({ at }) => at),
      ...[...points, ...besides].flatMap(({ estimate, low, high }) => [estimate, low, high]),
      ...bars.flatMap(({ from, to }) => [from, to]),
    ]);
    // On a phone, upright lines break off where they would cross the words.
    const spans = stacked
      ? placed.filter(({ isHeading }) => !isHeading).map(({ y }) => [y - 9, y + 9])
      : [[0, depth]];
    const upright = (x: number, style: Plot.RuleXOptions): Plot.Markish =>
      Plot.ruleX(spans, { x: () => x, y1: "0", y2: "1", ...style });
    const ticks = stacked ? phoneTicks(tickWidth(domain)) : 6;
    const left = { frameAnchor: "left", y: "textY", dx: PADDING - marginLeft } as const;

    return {
      keys,
      height: marginTop + depth + marginBottom,
      marginTop,
      marginRight,
      marginBottom,
      marginLeft,
      x: { domain, nice: 3 * ticks, ticks, tickFormat: formatTick, label: null, grid: !stacked },
      y: { domain: [depth, 0], axis: null },
      marks: [
        stacked && Plot.ruleY(spans, { y: ([top, bottom]) => (top + bottom) / 2, strokeOpacity: 0.12 }),
        fromZero && upright(0, { strokeOpacity: 0.6 }),
        rules.map(({ at }) => upright(at, { strokeDasharray: "4,3", strokeOpacity: 0.7 })),
        Plot.text(rules, { x: "at", text: "label", frameAnchor: "top", dy: -16, fillOpacity: 0.75 }),
        !stacked && Plot.ruleX(threads, { x: "at", y1: "y", y2: "end", strokeOpacity: 0.45 }),
        Plot.rect(bars, { x1: "from", x2: "to", y1: ({ y }) => y - 8, y2: ({ y }) => y + 8, fill: "colour" }),
        Plot.ruleX(marks, { x: "at", y1: ({ y }) => y - 9, y2: ({ y }) => y + 9, strokeWidth: 2 }),
        Plot.ruleY(besides, { y: "y", x1: "low", x2: "high", strokeOpacity: 0.6 }),
        Plot.dot(besides, { x: "estimate", y: "y", symbol: "diamond2", r: 4.5 }),
        Plot.ruleY(points, { y: "y", x1: "low", x2: "high", stroke: "colour", strokeWidth: 2 }),
        Plot.dot(points, {
          x: "estimate",
          y: "y",
          r: 4,
          stroke: "colour",
          fill: ({ colour, hollow }) => (hollow ? PAPER : colour),
        }),
        [true, false].map((bold) =>
          Plot.text(
            placed.filter(({ isHeading }) => isHeading === bold),
            {
              ...left,
              text: ({ label }) =>
                shortener(rows.map((row) => row.label))(
                  label,
                  bold ? 0.85 * width : stacked ? width - 2 * PADDING : labelWidth + 1,
                ),
              fontWeight: bold ? 600 : undefined,
            },
          ),
        ),
        Plot.text(placed, {
          frameAnchor: "right",
          y: "noteY",
          dx: marginRight - PADDING,
          text: ({ note }) => note?.toString(),
          fontVariant: "tabular-nums",
        }),
        axisTitle(axis, width - 2 * PADDING),
      ].map((mark) => mark || null),
    };
  };
}
