import * as Plot from "@observablehq/plot";
import { INK, type MapChart, PAPER } from "../../charts.js";
import { type Drawing, extentOf, PADDING } from "./svg.js";

const MOST_HEIGHT = 640;

/** Routes on a scene's walls, to one scale both ways. */
export function drawMap({ walls, routes, pins }: MapChart): Drawing {
  const places = routes.flatMap(({ legs }) => legs.flat());
  const [[left, right], [bottom, top]] = [0, 1].map((axis) =>
    extentOf([
      ...walls.flatMap((wall) => [wall[axis], wall[axis + 2]]),
      ...places.map((place) => place[axis]),
    ]),
  );
  return (width) => {
    const scale = Math.min((width - 2 * PADDING) / (right - left), MOST_HEIGHT / (top - bottom));
    const side = (width - scale * (right - left)) / 2;
    return {
      height: Math.round(scale * (top - bottom)) + 2 * PADDING,
      ...{ marginLeft: side, marginRight: side, marginTop: PADDING, marginBottom: PADDING },
      x: { domain: [left, right], axis: null },
      y: { domain: [bottom, top], axis: null },
      keys: routes,
      marks: [
        // One broken line, which takes a fraction of the room of a mark for each wall.
        Plot.line(
          walls.flatMap(([x1, y1, x2, y2]) => [
            [x1, y1],
            [x2, y2],
            [Number.NaN, Number.NaN],
          ]),
          { strokeWidth: 0.8, strokeOpacity: 0.5 },
        ),
        ...routes.flatMap(({ legs, colour }, place) =>
          legs.map((leg) =>
            Plot.line(leg, { stroke: colour, strokeWidth: 3.5 - place, strokeOpacity: 0.85 }),
          ),
        ),
        Plot.dot(
          pins.map(({ at }) => at),
          { r: 8, fill: PAPER, stroke: INK, strokeWidth: 1 },
        ),
        Plot.text(
          pins.map(({ at }) => at),
          { text: pins.map(({ label }) => label), fontSize: 10 },
        ),
      ],
    };
  };
}
