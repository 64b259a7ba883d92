import type { Sample } from "../../stats/sample.js";
import type { PolicySplit, ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import type { SceneSummary } from "../../study/experiment/experiment.js";
import { MetricFormat, milliseconds, plural } from "../numbers.js";
import { describeRemedy, describeUnseen, needsBetterInput, saysEnough } from "./remedy.js";

// The sentences that the terminal and the HTML page share.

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

/** What the policy loses and why, as the rest of a sentence that begins with its name. A negative part is a gain. */
function describeLoss(policy: PolicySplit, split: ScheduleSplit, analysis: SplitAnalysis): string {
  const format = formatOf(analysis);
  const [gap, time, quality, speedGain] = [policy.gap, split.time, policy.quality, policy.speedGain].map(
    (part) => part?.estimate ?? null,
  );
  const size = (value: number): string => format.amount(Math.abs(value));
  const isGain = (value: number): boolean => format.amount(value).startsWith("-");
  const lateness = (value: number): string =>
    `${isGain(value) ? "gains" : "loses"} ${size(value)} ${isGain(value) ? "from" : "to"} lateness`;
  const decisions = (value: number): string =>
    isGain(value) ? `gains ${size(value)} from better decisions` : `loses ${size(value)} to worse decisions`;
  if (gap !== null && time !== null && quality !== null) {
    const standing = `${isGain(gap) ? "leads" : "trails"} an instant teacher by ${size(gap)}`;
    const lack =
      analysis.definition.margin === undefined ? "give --margin for a remedy" : "no remedy can be given";
    return `${standing}: the teacher ${lateness(time)}, and the policy ${decisions(quality)}${policy.remedy ? "" : `; ${lack}`}.`;
  }
  const known = [
    speedGain === null ? [] : lateness(speedGain),
    quality === null ? [] : decisions(quality),
  ].flat();
  if (known.length === 0) return "cannot be split: a score that it needs is missing or undefined.";
  const needs = split.teacher.onSchedule
    ? "scores of teacher and policy, with and without waiting"
    : "a --teacher";
  return `${known.join(" and ")}; the full split and a remedy need ${needs}.`;
}

/** The remedy, and then the loss behind it. */
export function describeFinding(label: string, split: ScheduleSplit, analysis: SplitAnalysis): string {
  const format = formatOf(analysis);
  const policy = split.policies[label];
  const [remedy, loss] = [describeRemedy(policy, format), describeLoss(policy, split, analysis)];
  return [
    `On ${split.schedule}, ${label} ${remedy ? `${remedy} In all, ${label} ` : ""}${loss}`,
    needsBetterInput(policy) &&
      `Of the loss, ${format.difference(policy.input)} is perception: it is lost before the policy reads its input, so training cannot mend it.`,
    saysEnough(policy) && describeUnseen(analysis),
  ]
    .filter(Boolean)
    .join(" ");
}
