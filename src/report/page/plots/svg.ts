import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom/worker";
import { BLUE, BLUE_ON_DARK, type Key, PAPER } from "../../charts.js";
import { type Content, Markup, markup } from "../markup.js";

/** A plot for a given width in pixels. A phone gets a drawing of its own, since a shrunken one could not be read. */
export type Drawing = (
  width: number,
) => Plot.PlotOptions & { readonly height: number; readonly keys?: readonly Key[] };

export const WIDE = 860;
export const NARROW = 340;
export const PADDING = 14;
const FONT_SIZE = 12;
/** No font is at hand to measure, so this allows for the widest of the usual ones. */
export const CHARACTER_WIDTH = 6.7;
const LINE_HEIGHT = 20;

/** A plot brings its own background, so it can be read on any page and in either theme. */
export const PLOT_STYLE = `@media (prefers-color-scheme:dark){.tickgap{color:#e6edf3}
.tickgap [fill="${PAPER}"]{fill:#151b23}
.tickgap [fill="${BLUE}"]{fill:${BLUE_ON_DARK}}.tickgap [stroke="${BLUE}"]{stroke:${BLUE_ON_DARK}}}`;

/** The text cut in the middle to fit a width, since paths and labels tend to differ at their ends. */
export function shorten(text: string, width: number): string {
  const [characters, room] = [[...text.replace(/\s+/g, " ")], Math.floor(width / CHARACTER_WIDTH)];
  if (characters.length > room) characters.splice(room >> 1, characters.length - room + 1, "…");
  return characters.join("");
}

/** The same for labels that stand together. Those that would then read alike keep the part in which they differ. */
export function shortener(texts: readonly string[]): (text: string, width: number) => string {
  return (text, width) => {
    const twin = texts.find((other) => other !== text && shorten(other, width) === shorten(text, width));
    if (twin === undefined) return shorten(text, width);
    const [characters, others, room] = [[...text], [...twin], Math.floor(width / CHARACTER_WIDTH)];
    const from = Math.max(0, characters.findIndex((character, at) => character !== others[at]) - (room >> 1));
    return `…${characters.slice(from, from + room - 2).join("")}…`;
  };
}

/** Rounds every coordinate, so that the last bits of `Math` never reach the file. */
function serialize(node: Node): Content {
  if (node.nodeType === node.TEXT_NODE) return node.textContent;
  const { localName, attributes, childNodes } = node as Element;
  if (localName === "style") return "";
  const written = [...attributes]
    .filter(({ name }) => name !== "aria-label")
    .map(({ name, value }) => {
      const rounded = value.replace(/-?\d*\.\d+(e-\d+)?|-?\d+e-\d+/g, (number) =>
        String(Math.round(100 * Number(number)) / 100),
      );
      return markup` ${name}="${rounded}"`;
    });
  return markup`<${localName}${written}>${[...childNodes].map(serialize)}</${localName}>`;
}

/** Keys in rows that wrap, and the height that they take. */
function legend(keys: readonly Key[], width: number): { marks: Plot.Markish[]; height: number } {
  let [x, row] = [PADDING, 0];
  const placed = keys.map((key) => {
    const label = shortener(keys.map((each) => each.label))(key.label, width - 2 * PADDING - 16);
    const extent = 16 + label.length * CHARACTER_WIDTH;
    if (x > PADDING && x + extent > width - PADDING) [x, row] = [PADDING, row + 1];
    const place = { ...key, label, dx: x, dy: (row + 0.5) * LINE_HEIGHT };
    x += extent + 14;
    return place;
  });
  const marks = placed.flatMap(({ label, colour, symbol = "square", hollow, dx, dy }) => [
    symbol === "dashes"
      ? Plot.text(["- -"], {
          frameAnchor: "top-left",
          lineAnchor: "middle",
          dx: dx - 1,
          dy,
          fill: colour,
          fontWeight: 700,
        })
      : Plot.dot([0], {
          x: null,
          y: null,
          frameAnchor: "top-left",
          dx: dx + 5,
          dy,
          r: 4.5,
          symbol,
          stroke: colour,
          fill: hollow ? "none" : colour,
        }),
    Plot.text([label], { frameAnchor: "top-left", lineAnchor: "middle", dx: dx + 16, dy }),
  ]);
  return { marks, height: keys.length > 0 ? (row + 1) * LINE_HEIGHT : 0 };
}

const { document } = parseHTML("<html></html>");

function layer(options: Plot.PlotOptions, top: number): Markup {
  const { childNodes } = Plot.plot({ document, color: { type: "identity" }, ...options });
  return markup`<g transform="translate(0,${top})">${[...childNodes].map(serialize)}</g>`;
}

/** An SVG element. As a file it also shows its title, which a page sets above it. */
export function renderSvg(title: string, drawing: Drawing, width: number, asFile = false): Markup {
  const { keys = [], ...options } = drawing(width);
  const { marks, height: legendHeight } = legend(keys, width);
  const legendTop = PADDING / 2 + (asFile ? 32 : 0);
  const plotTop = legendTop + legendHeight;
  const height = plotTop + options.height + PADDING / 2;
  const heading = markup`<style>${new Markup(PLOT_STYLE)}</style><text x="${PADDING}" y="27" text-anchor="start" font-size="15" font-weight="600">${shorten(title, 0.78 * width)}</text>`;
  return markup`<svg xmlns="http://www.w3.org/2000/svg" class="tickgap" role="img" aria-label="${title}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" color="#1f2328" fill="currentColor" font-family="system-ui,Helvetica,Arial,sans-serif" font-size="${FONT_SIZE}" text-anchor="middle"><rect width="${width}" height="${height}" rx="8" fill="${PAPER}"></rect>${[
    asFile && heading,
    legendHeight > 0 && layer({ width, height: legendHeight, margin: 0, marks }, legendTop),
    layer({ ...options, width }, plotTop),
  ]}</svg>`;
}

/** The least and greatest of the values that are known, moved apart if they are equal. */
export function extentOf(values: readonly (number | null | undefined)[]): [number, number] {
  const known = values.filter((value): value is number => Number.isFinite(value));
  const low = known.reduce((least, value) => Math.min(least, value), known[0] ?? 0);
  const high = known.reduce((most, value) => Math.max(most, value), low);
  return low < high ? [low, high] : [low === 0 ? 0 : low - 1, high + 1];
}

/** Short enough for an axis at any size: 0.002, 1,500 and 2.5M. */
export function formatTick(value: number): string {
  const notation = Math.abs(value) >= 1e6 ? "compact" : "standard";
  return (value + 0).toLocaleString("en-US", { notation, maximumSignificantDigits: 6 }).replace("-", "−");
}

/** Pixels for the widest label of an axis over these values. The axis is rounded outward, and may need a further digit. */
export function tickWidth(values: readonly number[]): number {
  const lengths = values.flatMap((value) =>
    [1, 2].map((factor) => formatTick(Number((factor * value).toPrecision(2))).length),
  );
  return Math.ceil(CHARACTER_WIDTH * Math.max(1, ...lengths));
}

/** How many labels of this width in pixels to ask for on a phone. Plot may draw half as many again. */
export function phoneTicks(labelWidth: number): number {
  return labelWidth > 36 ? 2 : 4;
}

/** The title of the x axis, under its numbers. */
export function axisTitle(label: string, width: number): Plot.Markish {
  return Plot.text([shorten(label, width)], {
    frameAnchor: "bottom",
    lineAnchor: "top",
    dy: 26,
    fillOpacity: 0.75,
  });
}
