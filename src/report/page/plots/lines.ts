import * as Plot from "@observablehq/plot";
import { INK, type LineChart, PAPER } from "../../charts.js";
import {
  axisTitle,
  type Drawing,
  extentOf,
  formatTick,
  NARROW,
  PADDING,
  phoneTicks,
  shorten,
  tickWidth,
} from "./svg.js";

/** Series differ in shape as well as in colour. */
const SYMBOLS: readonly Plot.SymbolName[] = [
  "circle",
  "square",
  "triangle",
  "diamond",
  "cross",
  "star",
  "wye",
];
const MAX_SERIES = SYMBOLS.length;
/** Past this many points in a run, dots would hide its line. */
const MAX_DOTS = 20;

/** The frame that line and scatter charts share. The y axis's title stands above it. */
export function axes(
  width: number,
  x: [string, number[]],
  y: [string, number[]],
): ReturnType<Drawing> & { marks: Plot.Markish[] } {
  const [ticks, marginLeft] = [
    width <= NARROW ? phoneTicks(tickWidth(x[1])) : 8,
    Math.max(54, 16 + tickWidth(y[1])),
  ];
  return {
    height: width <= NARROW ? 280 : 330,
    marginTop: 44,
    marginRight: Math.max(24, tickWidth(x[1]) / 2),
    marginBottom: 44,
    marginLeft,
    x: { domain: x[1], nice: 4 * ticks, ticks, tickFormat: formatTick, label: null, inset: 12 },
    y: { domain: y[1], nice: 5, ticks: 5, tickFormat: formatTick, label: null, grid: true, insetBottom: 6 },
    marks: [
      axisTitle(x[0], width - marginLeft - PADDING),
      Plot.text([shorten(y[0], width - 2 * PADDING)], {
        frameAnchor: "top-left",
        dx: PADDING - marginLeft,
        dy: -36,
        fillOpacity: 0.75,
      }),
    ],
  };
}

/** Estimates and their intervals against a number. */
export function drawLines({
  series: all,
  xAxis,
  yAxis,
  xRules = [],
  yRules = [],
  fromZero = true,
  dodged,
}: LineChart): Drawing {
  const series = all.slice(0, MAX_SERIES).map((each, index) => ({ ...each, symbol: SYMBOLS[index] }));
  const points = series.flatMap(({ runs }) => runs.flat());
  const xDomain = extentOf([...points.map(({ x }) => x), ...xRules.map(({ at }) => at)]);
  const yDomain = extentOf([
    fromZero ? 0 : null,
    ...yRules.map(({ at }) => at),
    ...points.flatMap(({ estimate, low, high }) => [estimate, low, high]),
  ]);
  const rest =
    all.length > series.length
      ? [{ label: `${all.length - series.length} more not drawn`, colour: "none" }]
      : [];
  const dashed = { strokeDasharray: "4,3", strokeOpacity: 0.7 };
  return (width) => {
    const frame = axes(width, [xAxis, xDomain], [yAxis, yDomain]);
    return {
      ...frame,
      ...(yRules.length > 0 && { marginRight: 56 }),
      keys: [
        ...series.map(({ reference, ...key }) => ({
          ...key,
          ...(reference && { symbol: "dashes" as const }),
        })),
        ...xRules.flatMap(({ label = "", colour }) =>
          colour ? { label, colour, symbol: "dashes" as const } : [],
        ),
        ...rest,
      ],
      marks: [
        frame.marks,
        fromZero ? Plot.ruleY([0], { strokeOpacity: 0.6 }) : null,
        Plot.ruleY(yRules, { y: "at", ...dashed }),
        Plot.text(yRules, {
          y: "at",
          text: "label",
          frameAnchor: "right",
          textAnchor: "start",
          dx: 5,
          fillOpacity: 0.75,
        }),
        Plot.ruleX(xRules, { x: "at", ...dashed, stroke: ({ colour = INK }) => colour }),
        xRules
          .filter(({ colour }) => !colour)
          .map((rule) => {
            const place = (rule.at - xDomain[0]) / (xDomain[1] - xDomain[0]);
            const textAnchor = place < 0.25 ? "start" : place > 0.75 ? "end" : "middle";
            return Plot.text([rule], { x: "at", text: "label", frameAnchor: "top", textAnchor, dy: -18 });
          }),
        series.map(({ runs, colour, symbol, reference, stepped }, index) =>
          runs.map((unsorted) => {
            const run = unsorted.toSorted((one, other) => one.x - other.x);
            const dx = !dodged ? 0 : (width <= NARROW ? 2 : 3) * (index - (series.length - 1) / 2);
            const at = { x: "x", y: "estimate", dx };
            // A later line on the same points would hide this one, unless it is the broader.
            const later = series.slice(index + 1).flatMap((other) => other.runs.flat());
            const isCovered =
              run.filter((own) => later.some(({ x, estimate }) => x === own.x && estimate === own.estimate))
                .length > 1;

            if (reference) return Plot.line(run, { ...at, stroke: colour, strokeDasharray: "5,4" });
            return [
              Plot.line(run, {
                ...at,
                stroke: colour,
                strokeWidth: isCovered ? 5 : 2,
                curve: stepped ? "step-before" : "linear",
              }),
              run.length > MAX_DOTS
                ? Plot.areaY(run, { x: "x", y1: "low", y2: "high", fill: colour, fillOpacity: 0.2 })
                : [
                    Plot.ruleX(run, { x: "x", y1: "low", y2: "high", dx, stroke: colour, strokeWidth: 1.5 }),
                    Plot.dot(run, {
                      ...at,
                      stroke: colour,
                      fill: ({ hollow }) => (hollow ? PAPER : colour),
                      symbol,
                      r: 3.5,
                    }),
                  ],
            ];
          }),
        ),
      ],
    };
  };
}
