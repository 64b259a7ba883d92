// How any run describes itself.

import type { SceneSummary } from "../experiment/experiment.js";
import type { Sample } from "../stats/sample.js";
import { unseenShare } from "../stats/unseen.js";
import { milliseconds, plural } from "./numbers.js";

export function describeSample({ games, seeds, resampled, intervalMethod }: Sample): string {
  const distinct =
    games === seeds ? plural(games, "game") : `${plural(games, "distinct game")} in ${plural(seeds, "seed")}`;
  const size = resampled === "seeds" ? plural(seeds, "seed") : distinct;
  return intervalMethod === "none" ? size : `${size}, 95% ${intervalMethod} intervals`;
}

export function describeTiming({
  tickMs,
  lag,
  observationDelay,
  onSkip,
  chunkAlign,
}: SceneSummary["timing"]): string {
  return (
    `tick ${milliseconds(tickMs)}, lag ${lag}, observation delay ${observationDelay}, ` +
    `on skip ${onSkip}, chunk align ${chunkAlign}`
  );
}

/** No interval bounds a failure that never occurred, so a verdict that something is enough says how rare one could be. */
export function describeUnseen(sample: Pick<Sample, "seeds" | "games" | "resampled">): string {
  const share = 100 * unseenShare(sample[sample.resampled]);
  return `A failure that strikes under ${Number(share.toPrecision(2))}% of episodes could have been missed.`;
}
