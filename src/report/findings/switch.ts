import type { Interval } from "../../stats/interval.js";
import type { SwitchResult } from "../../study/switch/result.js";
import { MetricFormat, millisecondsDown, millisecondsUp, percent } from "../numbers.js";

// The sentences about the switch that the terminal and the HTML page share.

export const ARM_NAMES: Readonly<Record<keyof SwitchResult["arms"], string>> = {
  actor: "Actor alone",
  gated: "Gated thinker",
  instant: "Instant thinker",
  rule: "Rule control",
  random: "Random gate",
  teacher: "Teacher alone",
};

/** One digit more than the scores need, since the differences are often small. */
export function switchFormat({ definition, arms }: SwitchResult): MetricFormat {
  const tenths = Object.values(arms).map(({ score }) => ({ ...score, estimate: (score.estimate ?? 0) / 10 }));
  return new MetricFormat(definition, tenths);
}

export function describeThinker({ thinker: { name, thinkTime, errorRate } }: SwitchResult): string {
  return `${name}${errorRate ? ` with ${percent(errorRate, 0)} errors` : ""}, thinking time ${thinkTime}`;
}

function verdictOf({ low, high }: Interval): string {
  if (low === null || high === null) return "Whether asking pays is undecided";
  return low > 0 ? "Asking pays" : high < 0 ? "Asking does harm" : "Asking makes no sure difference";
}

function neverAnswered({ arms: { gated } }: SwitchResult): boolean {
  return gated.thoughts > 0 && gated.failedThoughts === gated.thoughts;
}

export function describeOutcome(result: SwitchResult): string {
  const format = switchFormat(result);
  if (neverAnswered(result))
    return "The thinker never gave a usable answer, so nothing is known of whether asking pays.";
  return (
    `${verdictOf(result.netGain)}: the gated thinker gains ${format.difference(result.netGain)} in ${result.metric}. ` +
    `An instant thinker gains ${format.difference(result.instantGain)}, and thinking time takes back ${format.difference(result.timeCost)}.`
  );
}

export function describeBreakEven(result: SwitchResult): string {
  const { end, stopsPayingMs, surelyPaysUpToMs, scan } = result.breakEven;
  if (neverAnswered(result)) return "There is no break-even thinking time.";
  if (end === "undecided") return "Without intervals there is no break-even thinking time.";
  if (end === "never-pays")
    return "There is no break-even thinking time, since even an instant thinker brings no sure gain.";
  const sure = surelyPaysUpToMs
    ? `Asking surely pays up to a thinking time of ${millisecondsDown(surelyPaysUpToMs)}`
    : "Asking surely pays for an instant thinker";
  if (stopsPayingMs !== null) return `${sure}, and surely does not at ${millisecondsUp(stopsPayingMs)}.`;
  if (end === "beyond-range") return `${sure}, the longest that was scanned.`;
  const longest = millisecondsDown(scan[scan.length - 1].thinkingMs);
  return `${sure}. Where it stops is unsettled: at no time up to ${longest} is the gain surely gone.`;
}
