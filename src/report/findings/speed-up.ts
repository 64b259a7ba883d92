import type { SplitAnalysis } from "../../stats/split-types.js";
import type { SpeedUp } from "../../study/sweep/budget.js";
import { grouped } from "../numbers.js";
import { formatOf } from "./split.js";

/** A policy's budget as the speed-up that a log needs, in one sentence. */
export function describeSpeedUp(
  label: string,
  { schedule, speedUp, end, scan }: SpeedUp,
  analysis: SplitAnalysis,
): string {
  const last = scan.at(-1);
  const opening = `On ${schedule}, ${label}`;
  if (end === "undecided" || !last)
    return `${opening} has no speed-up to aim for: that needs a --margin and intervals.`;
  const cost = formatOf(analysis).difference(last.speedGain);
  if (speedUp === 1) return `${opening} needs no speed-up: waiting costs it ${cost}.`;
  const need =
    speedUp === null
      ? "is within the margin at no speed-up that was tried"
      : `needs a server ${grouped(speedUp)} times as fast`;
  const step = last.speedUp === 1 ? "As it is" : `At ${grouped(last.speedUp)} times`;
  const isUnsure = (last.speedGain.estimate ?? Number.NaN) < (analysis.definition.margin ?? 0);
  return `${opening} ${need}. ${step}, waiting costs ${cost}${isUnsure ? ", which more seeds may show to be within the margin" : ""}.`;
}
