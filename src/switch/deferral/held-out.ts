import { createRandom, shuffled } from "../../engine/random.js";
import { type Interval, quantileSorted } from "../../stats/interval.js";
import { mean } from "../../stats/moments.js";
import { groupBy } from "../../stats/rows.js";
import type { Ranking } from "./measures.js";

const SPLITS = 500;
/** The steps of the curve at 10, 20, 30, 40 and 50%. */
const STEPS = [2, 4, 6, 8, 10];

/** What choosing an actor and a rate on half of the games is worth on the other half. Bounds are over the splits. */
export interface HeldOutChoice {
  /** The splits in which some actor had an AUROC to be chosen by. */
  readonly splits: number;
  /** How often each pair was chosen, the commonest first. */
  readonly chosen: readonly { readonly actor: string; readonly rate: number; readonly splits: number }[];
  readonly gainOverRandom: Interval;
  /** Over the chosen actor or the thinker alone, whichever is the better on the held-out half. */
  readonly gainOverBestSingle: Interval;
}

/** The first item with the highest score. NaN never wins. */
function best<Item>(items: readonly Item[], score: (item: Item) => number): Item | undefined {
  let winner: Item | undefined;
  for (const item of items) if (score(item) > (winner === undefined ? -1 : score(winner))) winner = item;
  return winner;
}

function spread(values: readonly number[]): Interval {
  const sorted = Float64Array.from(values).sort();
  return { estimate: mean(values), low: quantileSorted(sorted, 0.025), high: quantileSorted(sorted, 0.975) };
}

/** On one half, takes the actor with the best AUROC and then its best rate. Null when no split allows a choice. */
export function chooseHeldOut(
  actors: readonly { readonly actor: string; readonly ranking: Ranking }[],
  games: number,
): HeldOutChoice | null {
  const random = createRandom(0, "held-out halves");
  const halves = Array.from({ length: games }, (_, game) => game % 2);
  const outcomes = Array.from({ length: SPLITS }).flatMap(() => {
    const half = Float64Array.from(shuffled(halves, random));
    const measured = actors.map((each) => ({ ...each, ...each.ranking.measure(half) }));
    const winner = best(measured, ({ auroc }) => auroc);
    if (!winner) return [];
    const step = best(STEPS, (each) => winner.curve[each].byConfidence) as number;
    const { curve, accuracy, thinkerAccuracy } = winner.ranking.measure(half.map((times) => 1 - times));
    const { rate, byConfidence, random: atRandom } = curve[step];
    if (Number.isNaN(byConfidence)) return [];
    const overSingle = byConfidence - Math.max(accuracy, thinkerAccuracy);
    return { actor: winner.actor, rate, overRandom: byConfidence - atRandom, overSingle };
  });
  if (outcomes.length === 0) return null;
  return {
    splits: outcomes.length,
    chosen: [...groupBy(outcomes, ({ actor, rate }) => `${rate} ${actor}`).values()]
      .map((same) => ({ actor: same[0].actor, rate: same[0].rate, splits: same.length }))
      .sort((one, other) => other.splits - one.splits),
    gainOverRandom: spread(outcomes.map(({ overRandom }) => overRandom)),
    gainOverBestSingle: spread(outcomes.map(({ overSingle }) => overSingle)),
  };
}
