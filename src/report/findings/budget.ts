// A latency budget in words. It has two ends, and each is rounded so that what is said of it stays true.
import type { SplitAnalysis } from "../../stats/split-types.js";
import type { Budget, SpeedUp } from "../../study/sweep/budget.js";
import { grouped, millisecondsDown, millisecondsUp, plural } from "../numbers.js";
import { formatOf } from "./split.js";

export function describeBudget(label: string, budget: Budget, analysis: SplitAnalysis): string {
  const { latencyMs, ticks, tooSlowFromMs, end, scan } = budget;
  const last = scan.at(-1);
  if (latencyMs === null || ticks === null || !last)
    return `${label} has no latency budget: that needs a --margin and intervals.`;
  const safe = `${label} is safe up to ${millisecondsDown(latencyMs)} (${plural(ticks, "tick")})`;
  if (end === "beyond-range") return `${safe}, the longest latency that was tried.`;
  if (tooSlowFromMs === null) {
    return (
      `${label}'s latency budget is unsettled: no latency up to ${millisecondsDown(last.latencyMs)} is surely too slow. ` +
      `${safe}, and more seeds may show it to be safe for longer.`
    );
  }
  const between = last.ticks > ticks + 1 ? " More seeds would narrow the range between." : "";
  const cost = formatOf(analysis).difference(last.speedGain);
  return `${safe}, and surely too slow from ${millisecondsUp(tooSlowFromMs)}, which costs ${cost}.${between}`;
}

/** A policy's budget as the speed-up that a log needs. */
export function describeSpeedUp(
  label: string,
  { schedule, speedUp, tooSlowAt, end, scan }: SpeedUp,
  analysis: SplitAnalysis,
): string {
  const last = scan.at(-1);
  const opening = `On ${schedule}, ${label}`;
  if (end === "undecided" || !last)
    return `${opening} has no speed-up to aim for: that needs a --margin and intervals.`;
  const cost = formatOf(analysis).difference(last.speedGain);
  if (speedUp === 1) return `${opening} needs no speed-up: waiting costs it ${cost}.`;
  const safe =
    speedUp === null
      ? "is surely safe at no speed-up that was tried"
      : `is safe with a server ${grouped(speedUp)} times as fast`;
  if (tooSlowAt === null)
    return `${opening} ${safe}. Whether it needs one is unsettled: as it is, waiting costs ${cost}.`;
  const slow = tooSlowAt === 1 ? "as it is" : `at ${grouped(tooSlowAt)} times`;
  return `${opening} ${safe}, and surely too slow ${slow}, where waiting costs ${cost}.`;
}
