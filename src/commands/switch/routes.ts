import { BLUE, GREEN, type MapChart, VERMILION } from "../../report/charts.js";
import { fixed } from "../../report/numbers.js";
import { type Block, table } from "../../report/view.js";
import type { Route } from "../../switch/route.js";

// The page's map of one game.
/** The first seed's game in each arm that is drawn. */
export interface Routes {
  readonly seed: number;
  readonly walls: MapChart["walls"];
  readonly actor: Route;
  readonly gated: Route;
  readonly rule: Route;
}

/** Thoughts that were had this near each other, as a share of the map's width, share a pin. */
const NEAR = 0.012;

export function routeBlocks({ seed, walls, actor, gated, rule }: Routes, tickMs: number): Block[] {
  if (gated.legs.length === 0) return [];
  const eastings = [...walls, ...gated.legs.flat()].map(([x]) => x).sort((one, other) => one - other);
  const [left, right] = [eastings[0], eastings[eastings.length - 1]];
  const pins: { at: readonly [number, number]; label: string }[] = [];
  const seconds = (tick: number): string => `${fixed((tick * tickMs) / 1000, 1)} s`;
  const thoughts = gated.thoughts.map(({ at, tick, arrivesAt, text }) => {
    const near = pins.find(
      (pin) => Math.abs(pin.at[0] - at[0]) + Math.abs(pin.at[1] - at[1]) < NEAR * (right - left),
    );
    if (!near) pins.push({ at, label: String(pins.length + 1) });
    return [(near ?? pins[pins.length - 1]).label, seconds(tick), seconds(arrivesAt), text];
  });
  const routes = [
    { label: "Rule control", colour: GREEN, legs: rule.legs },
    { label: "Gated thinker", colour: BLUE, legs: gated.legs },
    { label: "Actor alone", colour: VERMILION, legs: actor.legs },
  ];
  return [
    {
      name: "routes",
      title: `The routes of seed ${seed}`,
      caption:
        "This is the first seed. A number marks where the gate opened, and the table has each thought.",
      chart: { walls, routes, pins },
    },
    table([["Place", "Asked at", "Answered at", "Thought"], ...thoughts], { lastIsText: true }),
  ];
}
