import * as Plot from "@observablehq/plot";
import { mean } from "../../../stats/moments.js";
import { groupBy } from "../../../stats/rows.js";
import type { PairChart } from "../../charts.js";
import { axes } from "./lines.js";
import { type Drawing, extentOf } from "./svg.js";

/** Games that fall in one cell of a square grid share a dot, so that any number of them takes the same room. */
const cellsFor = (games: number): number => (games <= 400 ? 150 : 32);

/** One side's score in each game against the other's, with the line on which they are equal. */
export function drawPairs({ pairs, xAxis, yAxis, colour }: PairChart): Drawing {
  const [low, high] = extentOf(pairs.flatMap(({ reference, tested }) => [reference, tested]));
  const cellOf = (value: number): number =>
    Math.round((cellsFor(pairs.length) * (value - low)) / (high - low));
  const cells = [
    ...groupBy(pairs, ({ reference, tested }) => `${cellOf(reference)} ${cellOf(tested)}`).values(),
  ];
  const dots = cells.map((games) => ({
    x: mean(games.map(({ reference }) => reference)),
    y: mean(games.map(({ tested }) => tested)),
    games: games.length,
  }));
  const most = Math.max(...dots.map(({ games }) => games));
  const radiusOfOne = Math.min(3.5, 9 / Math.sqrt(most));
  return (width) => {
    const frame = axes(width, [xAxis, [low, high]], [yAxis, [low, high]]);
    return {
      ...frame,
      r: { type: "identity" },
      marks: [
        frame.marks,
        Plot.line([low, high], {
          x: (at) => at,
          y: (at) => at,
          strokeDasharray: "4,3",
          strokeWidth: 1,
          strokeOpacity: 0.7,
        }),
        Plot.dot(dots, {
          x: "x",
          y: "y",
          r: ({ games }) => Math.max(0.8, radiusOfOne * Math.sqrt(games)),
          fill: colour,
          fillOpacity: 0.65,
        }),
      ],
    };
  };
}
