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
export const BLUE_ON_DARK = "#2b8fd6";

/** On every page, orange is what lateness costs and blue what worse decisions do. */
export const TIME = ORANGE;
export const QUALITY = BLUE;

const SERIES = [BLUE, GREEN, PURPLE, SKY, VERMILION, GREY];

export function seriesColour(index: number): string {
  return SERIES[index % SERIES.length];
}

/** From viridis, for ordered classes. Lightness alone tells them apart. */
export const RAMP = ["#fde725", "#7ad151", "#22a884", "#2a788e", "#414487", "#6a2c7e"];
