// From the played arms of `switch` to figures.

import type { Experiment } from "../../experiment/experiment.js";
import type { Interval } from "../../stats/interval.js";
import { totalOf } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import { sampleWarnings } from "../../stats/split-warnings.js";
import type { PlayedArm, PlayedArms } from "./arms.js";
import type { SwitchArm, SwitchComparison, SwitchResult } from "./result.js";

/** The random gate may think this much more or less often than the triggers before a warning says so. */
const RATE_TOLERANCE = 1.2;

/** How much better one arm did than another, paired by game. */
export function gainOf(scores: Scores, arm: string, over: string, schedule: string): Interval {
  return scores.lead(scores.of(arm, schedule), scores.of(over, schedule))?.interval() as Interval;
}

function summarizeArm({ rows, causes }: PlayedArm, scores: Scores, tickMs: number): SwitchArm {
  const [{ arm, schedule }] = rows;
  const total = (count: string): number => totalOf(rows, count);
  return {
    score: scores.of(arm, schedule)?.interval() as Interval,
    gain: gainOf(scores, arm, "actor", schedule),
    thoughts: total("thoughts"),
    thoughtsPerMinute: (60_000 * total("thoughts")) / (total("ticks") * tickMs),
    failedThoughts: total("failedThoughts"),
    guidedShare: total("guided") / total("decisions"),
    overriddenShare: total("overridden") / total("decisions"),
    ...causes,
  };
}

function armWarnings({ gated, instant, random }: SwitchResult["arms"]): string[] {
  const rates = [gated.thoughtsPerMinute, random.thoughtsPerMinute];
  const failing = [gated, instant, random].find(({ failedThoughts }) => failedThoughts > 0);
  return [
    gated.thoughts === 0 && "The gate never opened, so the thinker was never asked.",
    gated.isBlind === true &&
      "The thinker's server takes no pictures, so it was asked in words alone. --no-frames sends none.",
    gated.judgeError !== undefined &&
      `The learned trigger's server failed at times, which counted as no. The first: ${gated.judgeError}`,
    failing !== undefined &&
      `${failing.failedThoughts} of ${failing.thoughts} thoughts failed and gave no plan, while the ` +
        `actor played on. The first: ${failing.firstError}`,
    instant.thoughts > instant.failedThoughts &&
      instant.guidedShare === 0 &&
      "Every plan ended before it could apply. If requests are further apart than a plan holds, raise " +
        "--min-hold or --window-scale.",
    Math.max(...rates) > RATE_TOLERANCE * Math.min(...rates) &&
      `The random gate opened ${rates[1].toFixed(1)} times a minute and the triggers ` +
        `${rates[0].toFixed(1)}, so they do not ask the thinker equally often.`,
  ].filter((warning) => warning !== false);
}

export function compareArms(
  played: PlayedArms,
  { definition, unit, facts }: Experiment,
): SwitchComparison & { warnings: string[] } {
  const scores = new Scores(
    Object.values(played).flatMap(({ rows }) => rows),
    definition,
    unit,
  );
  const [{ schedule }] = played.actor.rows;
  const arms = Object.fromEntries(
    Object.entries(played).map(([name, arm]) => [name, summarizeArm(arm, scores, facts.tickMs)]),
  ) as SwitchResult["arms"];
  return {
    ...scores.sample,
    arms,
    instantGain: arms.instant.gain,
    timeCost: gainOf(scores, "instant", "gated", schedule),
    netGain: arms.gated.gain,
    overRandom: gainOf(scores, "gated", "random", schedule),
    overRule: gainOf(scores, "gated", "rule", schedule),
    warnings: [...sampleWarnings(scores), ...armWarnings(arms)],
  };
}
