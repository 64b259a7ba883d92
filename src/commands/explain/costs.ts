// From the episodes with each kind of error fixed to what that kind costs.
import type { Metric } from "../../engine/metric.js";
import type { Experiment } from "../../experiment/experiment.js";
import type { Interval } from "../../stats/interval.js";
import { countOf, type EpisodeRow } from "../../stats/rows.js";
import type { Sample } from "../../stats/sample.js";
import { Scores } from "../../stats/scores.js";
import type { Statistic } from "../../stats/statistic.js";

/** One arm's episodes as it plays by itself, and with each kind of error fixed. */
export interface Fixes {
  readonly plain: readonly EpisodeRow[];
  readonly fixed: readonly (readonly EpisodeRow[])[];
}

export interface Cost {
  /**
   * What the metric gains when the teacher overrides this kind alone. The intervals hold for all kinds at once. Where
   * the teacher samples, it is only the part that the control does not gain too.
   */
  readonly gain: Interval;
  /** Where the teacher samples: what the same override gains the teacher itself. */
  readonly controlGain?: Interval;
  /** The seeds, or with the unit `game` the games, in which the override changed the metric's counts. */
  readonly gamesChanged: number;
}

function changedUnits(
  { plain, fixed }: Fixes,
  kind: number,
  metric: Metric,
  { resampled }: Sample,
): number[] {
  const { count, per = count } = metric;
  return plain
    .filter((row, index) =>
      [count, per].some((name) => countOf(row, name) !== countOf(fixed[kind][index], name)),
    )
    .map(({ game, seed }) => (resampled === "games" ? game : seed));
}

/** `others` are further episodes to score, such as the teacher's. */
export function measureCosts(
  { definition, unit }: Experiment,
  own: Fixes,
  control: Fixes | undefined,
  others: readonly EpisodeRow[],
): { scores: Scores; costs: Cost[] } {
  // A fix is scored as the same arm on a schedule of its own, so that the models behind a label stay paired.
  const rowsOf = ({ plain, fixed }: Fixes): EpisodeRow[] =>
    plain.concat(
      fixed.flatMap((rows, kind) =>
        rows.map((row) => ({ ...row, schedule: String(kind), sameAs: undefined })),
      ),
    );
  const scores = new Scores(others.concat(rowsOf(own), control ? rowsOf(control) : []), definition, unit);
  const gainOf = ({ plain: [{ arm, schedule }] }: Fixes, kind: number): Statistic =>
    scores.lead(scores.of(arm, String(kind)), scores.of(arm, schedule)) as Statistic;

  const costs = own.fixed.map((_, kind): Cost => {
    const changedIn = (...arms: Fixes[]): number =>
      new Set(arms.flatMap((fixes) => changedUnits(fixes, kind, definition, scores.sample))).size;
    const intervalOf = (gain: Statistic, ...arms: Fixes[]): Interval =>
      gain.interval({ simultaneous: own.fixed.length, changed: changedIn(...arms) });
    const gain = intervalOf(gainOf(own, kind), own);
    if (!control) return { gain, gamesChanged: changedIn(own) };
    return {
      gain: beyondControl(gain, intervalOf(gainOf(own, kind).minus(gainOf(control, kind)), own, control)),
      controlGain: intervalOf(gainOf(control, kind), control),
      gamesChanged: changedIn(own),
    };
  });
  return { scores, costs };
}

/** The value nearer to 0, or 0 if they lie on both sides of it. */
function nearerZero(one: number | null, other: number | null): number | null {
  if (one === null || other === null) return null;
  return Math.max(Math.min(one, other), Math.min(Math.max(one, other), 0));
}

/**
 * A teacher that samples disagrees with itself, and overriding such a "kind of error" changes the score too. This is
 * the part of a gain that this control does not show. `net` is the gain less the control's, which alone would
 * claim harm where the control merely gains more. So a gain or a harm counts only as far as both have it.
 */
function beyondControl(gain: Interval, net: Interval): Interval {
  return {
    estimate: nearerZero(gain.estimate, net.estimate),
    low: nearerZero(gain.low, net.low),
    high: nearerZero(gain.high, net.high),
  };
}
