// Plots as data. Only the page draws them, since the plotting libraries are slow to load.

import type { SymbolName } from "@observablehq/plot";
import type { Metric } from "../engine/metric.js";
import type { GamePair } from "../stats/game-scores.js";
import type { Interval } from "../stats/interval.js";
import type { Estimate } from "./numbers.js";

// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness, on white and on near black.
export const ORANGE = "#e69f00";
export const BLUE = "#0072b2";
export const GREEN = "#009e73";
export const VERMILION = "#d55e00";
export const SKY = "#56b4e9";
export const PURPLE = "#cc79a7";
export const GREY = "#8a9099";
/** The colour of the text, dark or light. */
export const INK = "currentColor";
/** A dark theme replaces these two. */
export const PAPER = "#ffffff";
export const BLUE_ON_DARK = "#4c8dff";

/** On every page, orange is what lateness costs and blue what worse decisions do. */
export const TIME = ORANGE;
export const QUALITY = BLUE;

// Sky blue comes last, since on a dark page it is near the other blue.
const SERIES = [BLUE, GREEN, PURPLE, VERMILION, GREY, "#a89a00", SKY];

export function seriesColour(index: number): string {
  return SERIES[index % SERIES.length];
}

/** From viridis, for ordered classes. Lightness alone tells them apart. */
export const RAMP = ["#fde725", "#7ad151", "#22a884", "#2a788e", "#5561b0", "#8a3fa0"];

/** What a colour stands for. */
export interface Key {
  readonly label: string;
  readonly colour: string;
  /** The default is a square. */
  readonly symbol?: SymbolName | "dashes";
  readonly hollow?: boolean;
}

/** A dashed line across a plot. */
export interface Rule {
  readonly at: number;
  readonly label?: string;
  /** With one, the label goes into the key, for rules that may stand too close for their labels. */
  readonly colour?: string;
}

export interface Bar {
  readonly from: number;
  readonly to: number;
  readonly colour: string;
}

/** A line of a forest plot, a waterfall or a bar chart. With a label alone, it is a heading. */
export interface ChartRow {
  readonly label: string;
  /** The figure in words, at the right. */
  readonly note?: string | Estimate;
  readonly interval?: Interval | null;
  readonly colour?: string;
  readonly hollow?: boolean;
  readonly bars?: readonly Bar[];
  /** A figure from elsewhere, drawn as a hollow diamond under the row's own. */
  readonly beside?: Interval;
  /** Values that this row alone is judged against. */
  readonly marks?: readonly number[];
}

export interface RowChart {
  readonly rows: readonly ChartRow[];
  readonly axis: string;
  readonly rules?: readonly Rule[];
  readonly keys?: readonly Key[];
  /** Whether the axis takes in zero and marks it. The default is true. */
  readonly fromZero?: boolean;
  /** Whether a thread leads from each bar's start to the interval at that value, as in a waterfall. */
  readonly threaded?: boolean;
}

export interface Point extends Partial<Interval> {
  readonly x: number;
  readonly hollow?: boolean;
}

export interface Series {
  readonly label: string;
  readonly colour: string;
  /** Each run is joined by a line, from left to right. */
  readonly runs: readonly (readonly Point[])[];
  /** A line to compare with: dashed, and without dots. */
  readonly reference?: boolean;
  /** Whether a point's value holds back to the point before, as a latency's does within its tick. */
  readonly stepped?: boolean;
}

export interface LineChart {
  readonly series: readonly Series[];
  readonly xAxis: string;
  readonly yAxis: string;
  readonly xRules?: readonly Rule[];
  readonly yRules?: readonly Rule[];
  /** Whether the y axis takes in zero. The default is true. */
  readonly fromZero?: boolean;
  /** Whether series stand a few pixels apart, so that none hides another's interval. */
  readonly dodged?: boolean;
}

/** One side's score in each game against the other's. */
export interface PairChart {
  readonly pairs: readonly GamePair[];
  readonly xAxis: string;
  readonly yAxis: string;
  readonly colour: string;
}

/** A scene from above. */
export interface MapChart {
  readonly walls: readonly (readonly [x1: number, y1: number, x2: number, y2: number])[];
  /** Each is drawn thinner than the one before, so that none hides another. */
  readonly routes: readonly (Key & {
    readonly legs: readonly (readonly (readonly [x: number, y: number])[])[];
  })[];
  readonly pins: readonly { readonly at: readonly [x: number, y: number]; readonly label: string }[];
}

export type Chart = RowChart | LineChart | PairChart | MapChart;

/** Such as "loss in accuracy (pp)". */
export function axisLabel(words: string, unit: string): string {
  return unit ? `${words} (${unit.trim()})` : words;
}

export function marginRule({ definition: { margin } }: { readonly definition: Metric }): Rule[] {
  return margin === undefined ? [] : [{ at: margin, label: "margin" }];
}
