// The intervals of deferral's figures. They resample games, or questions where no game is named.
import { type Bounds, clamped, type Interval, intervalOf } from "../../stats/interval.js";
import { clopperPearson } from "../../stats/proportions.js";
import { forEachResample, resampledBounds } from "../../stats/resample.js";
import {
  LEAST_DIFFERING,
  type Resampling,
  resamplingFor,
  type Unit,
  unseenShare,
} from "../../stats/sample.js";
import type { Measures, Ranking } from "./measures.js";

const RESAMPLES = 2000;
const TAIL = 0.025;

type Figure = (measures: Measures) => number;

/** With the unit `game` every interval is the resampled one alone, as in the paper. */
export class Resamples {
  readonly whole: Measures;
  readonly method: Resampling;
  private readonly resamples: Measures[] = [];

  constructor(
    ranking: Ranking,
    private readonly units: number,
    private readonly questions: number,
    private readonly unit: Unit,
  ) {
    const once = (): Float64Array => new Float64Array(units).fill(1);
    this.whole = ranking.measure(once());
    this.method = resamplingFor(units, unit);
    if (this.method === "bootstrap")
      forEachResample(units, RESAMPLES, (drawn) => this.resamples.push(ranking.measure(drawn)));
    for (let left = 0; this.method === "jackknife" && left < units; left++)
      this.resamples.push(ranking.measure(once().fill(0, left, left + 1)));
  }

  /** A figure that lies in a range. If it rests on under 5 `events`, it reaches 3/n of the way to each end. */
  within(figure: Figure, range: Bounds, events = Number.POSITIVE_INFINITY): Interval {
    const value = figure(this.whole);
    const share = events < LEAST_DIFFERING ? unseenShare(this.units) : 0;
    const toward = (end: number): number => value + share * (end - value);
    return this.atLeast(figure, { low: toward(range.low), high: toward(range.high) }, range);
  }

  /** A share of right answers. Its interval is never narrower than if every question were independent. */
  share(figure: Figure): Interval {
    const { questions } = this;
    const value = figure(this.whole);
    const rights = Math.round(value * questions);
    // A few odd answers say nothing of how they cluster, so then only the games count as independent.
    const trials = Math.min(rights, questions - rights) < LEAST_DIFFERING ? this.units : questions;
    return this.atLeast(figure, clopperPearson(value * trials, trials, TAIL), { low: 0, high: 1 });
  }

  /** The AUROC rests on the rarer kind of answer: with n of those, 3/n of them could rank anywhere. */
  auroc(figure: Figure): Interval {
    const value = figure(this.whole);
    const rarer = Math.round(this.questions * Math.min(this.whole.accuracy, 1 - this.whole.accuracy));
    const share = rarer < LEAST_DIFFERING || value === 0 || value === 1 ? unseenShare(rarer) : 0;
    return this.atLeast(
      figure,
      { low: value * (1 - share), high: value + share * (1 - value) },
      { low: 0, high: 1 },
    );
  }

  /** A kind that under 5 errors chose might have been chosen 3 times more or less. */
  overChoice(kind: number): Interval {
    const [ratio, blind] = [this.whole.overChoice[kind], this.whole.blindChoices[kind]];
    const reach = Math.round(ratio * blind) < LEAST_DIFFERING ? 3 / blind : 0;
    const range = { low: 0, high: Number.POSITIVE_INFINITY };
    return this.atLeast(
      ({ overChoice }) => overChoice[kind],
      { low: ratio - reach, high: ratio + reach },
      range,
    );
  }

  private atLeast(figure: Figure, least: Bounds, range: Bounds): Interval {
    const value = figure(this.whole);
    const bounds = resampledBounds(value, Float64Array.from(this.resamples, figure), this.method, TAIL);
    if (this.unit === "game") return intervalOf(value, bounds);
    const wider = { low: Math.min(bounds.low, least.low), high: Math.max(bounds.high, least.high) };
    return intervalOf(value, clamped(wider, range));
  }
}
