import type { Interval } from "../../stats/interval.js";
import type { Remedy } from "../../stats/remedy.js";
import type { Sample } from "../../stats/scores.js";
import type { PolicySplit, ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import type { SceneSummary } from "../../study/experiment/experiment.js";
import type { Budget } from "../../study/sweep/budget.js";
import { grouped, MetricFormat, milliseconds, plural } from "../numbers.js";

// The sentences that the terminal and the HTML page share.

const ADVICE: Readonly<Record<Remedy, string>> = {
  none: "no remedy is needed",
  either: "either speed up or retrain",
  "speed-up": "speed up",
  retrain: "retrain",
  both: "speed up and retrain, since neither is enough alone",
  inconclusive: "the remedy is inconclusive",
};

export function formatOf({ definition, splits }: SplitAnalysis): MetricFormat {
  const arms = splits.flatMap(({ teacher, policies }) => [
    teacher,
    ...Object.values(policies).map(({ scores }) => scores),
  ]);
  return new MetricFormat(
    definition,
    arms.flatMap(({ noWaiting, onSchedule }) => [noWaiting, onSchedule]),
  );
}

export function describeSample({ games, seeds, resampled, intervalMethod }: Sample): string {
  const size =
    games === seeds ? plural(games, "game") : `${plural(games, "distinct game")} in ${plural(seeds, "seed")}`;
  return intervalMethod === "none" ? size : `${size}, 95% ${intervalMethod} intervals over ${resampled}`;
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

function describeAdvice(policy: PolicySplit, { time }: ScheduleSplit, analysis: SplitAnalysis): string {
  const { remedy, seedsToSettle, quality, qualityNoWait } = policy;
  const { definition } = analysis;
  if (remedy === null)
    return definition.margin === undefined ? "give --margin for a remedy" : "no remedy can be given";
  // A remedy suffices by what it leaves. Where waiting pays, or the policy leads, it can suffice and yet do harm.
  const harms = (gain: Interval | null): boolean =>
    formatOf(analysis)
      .amount(gain?.estimate ?? 0)
      .startsWith("-");
  const [speedHarms, retrainingHarms] = [harms(policy.speedGain), harms(quality)];
  if (
    (remedy === "speed-up" && speedHarms) ||
    (remedy === "retrain" && retrainingHarms) ||
    (remedy === "either" && speedHarms && retrainingHarms)
  ) {
    const name = { "speed-up": "speeding up", retrain: "retraining", either: "either remedy" }[remedy];
    return `${name} would keep it within the margin, but is estimated to make it worse`;
  }
  if (remedy === "either" && speedHarms !== retrainingHarms)
    return ADVICE[speedHarms ? "retrain" : "speed-up"];
  // Lateness can hide worse decisions, or cause them. Advice that the two components do not explain gives its reason.
  const isSmall = (part: Interval | null): boolean => (part?.estimate ?? 0) < (definition.margin ?? 0);
  if (remedy === "both" && isSmall(quality)) {
    const left = formatOf(analysis).amount(qualityNoWait?.estimate ?? 0);
    return `speed up and retrain, since with no waiting it would still trail by ${left}`;
  }
  if ((remedy === "either" || remedy === "speed-up") && isSmall(time) && !isSmall(quality))
    return `${ADVICE[remedy]}, since with no waiting it would be within the margin`;
  if (remedy !== "inconclusive") return ADVICE[remedy];
  return `${ADVICE[remedy]}, and ${seedsToSettle === null ? "more seeds would not" : `about ${grouped(seedsToSettle)} seeds would`} settle it`;
}

/** The finding and the remedy in one sentence. A negative component is put as a gain. */
export function describeFinding(label: string, split: ScheduleSplit, analysis: SplitAnalysis): string {
  const format = formatOf(analysis);
  const policy = split.policies[label];
  const [gap, time, quality, speedGain] = [policy.gap, split.time, policy.quality, policy.speedGain].map(
    (part) => part?.estimate ?? null,
  );
  const size = (value: number): string => format.amount(Math.abs(value));
  const isGain = (value: number): boolean => format.amount(value).startsWith("-");
  const lateness = (value: number): string =>
    `${isGain(value) ? "gains" : "loses"} ${size(value)} ${isGain(value) ? "from" : "to"} lateness`;
  const decisions = (value: number): string =>
    isGain(value) ? `gains ${size(value)} from better decisions` : `loses ${size(value)} to worse decisions`;
  const opening = `On ${split.schedule}, ${label}`;
  if (gap !== null && time !== null && quality !== null) {
    const standing = `${isGain(gap) ? "leads" : "trails"} an instant teacher by ${size(gap)}`;
    return `${opening} ${standing}, as it ${lateness(time)} and ${decisions(quality)}: ${describeAdvice(policy, split, analysis)}.`;
  }
  const known = [
    speedGain === null ? [] : lateness(speedGain),
    quality === null ? [] : decisions(quality),
  ].flat();
  if (known.length === 0) return `${opening} cannot be split: a score that it needs is missing or undefined.`;
  const needs = split.teacher.onSchedule
    ? "scores of teacher and policy, with and without waiting"
    : "a --teacher";
  return `${opening} ${known.join(" and ")}; the full split and a remedy need ${needs}.`;
}

export interface RemedyEffect {
  readonly name: "Speed up" | "Retrain";
  readonly gains: Interval;
  readonly leaves: Interval | null;
}

/** What each remedy gains and leaves, the larger gain first. */
export function remedyEffects(
  { time }: ScheduleSplit,
  { speedGain, qualityNoWait, quality }: PolicySplit,
): RemedyEffect[] {
  const effects: RemedyEffect[] = [];
  if (speedGain) effects.push({ name: "Speed up", gains: speedGain, leaves: qualityNoWait });
  if (quality) effects.push({ name: "Retrain", gains: quality, leaves: time });
  return effects.sort((one, other) => (other.gains.estimate ?? 0) - (one.gains.estimate ?? 0));
}

export function describeBudget(
  label: string,
  { latencyMs, ticks, end, scan }: Budget,
  format: MetricFormat,
): string {
  if (latencyMs === null || ticks === null)
    return `${label} has no latency budget: that needs a --margin and intervals.`;
  const budget = `${milliseconds(latencyMs)} (${plural(ticks, "tick")})`;
  if (end === "beyond-range")
    return `${label} has a latency budget of at least ${budget}, the longest that was tried.`;
  return `${label} has a latency budget of ${budget}. One tick more costs ${format.difference(scan.at(-1)?.speedGain)}.`;
}
