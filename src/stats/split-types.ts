import type { Metric } from "../engine/metric.js";
import type { Interval } from "./interval.js";
import type { Ideal, Remedy, Verdict } from "./remedy.js";
import type { Sample } from "./sample.js";

/** One arm's metric on each clock. Null where the arm did not play on it. */
export interface ArmScores {
  readonly paused: Interval | null;
  /** On the schedule's tick conversion. */
  readonly converted: Interval | null;
  readonly noWaiting: Interval | null;
  readonly onSchedule: Interval | null;
}

/** A finding that some latency is harmless, played again on the slow version of its log. */
export interface SlowLogCheck {
  /** How many the log has. */
  readonly requests: number;
  /** Whether the finding holds there too. If not, it has been withdrawn. */
  readonly holds: boolean;
}

/** What to do about a policy's loss. */
export interface Advice {
  /** What answering within a tick would leave. Each bound is the larger of those measured from T0 and from D0. */
  readonly speedUpLeaves: Interval | null;
  /** What matching the teacher would leave, measured in the same way. */
  readonly retrainLeaves: Interval | null;
  readonly remedy: Remedy | null;
  /** Of the remedies that surely gain more than the margin, the one that gains most, whether or not it is enough. */
  readonly first: Ideal | null;
  /** With an inconclusive remedy: roughly how many seeds would settle it four times in five, if any would. */
  readonly seedsToSettle: number | null;
  /** Present where the log as it is given needs no remedy, or only retraining. */
  readonly slowLog?: SlowLogCheck;
}

/**
 * One policy on one schedule. T0 and D0 are teacher and policy with no waiting, and S and D the two on the schedule.
 * A positive difference is a loss whichever way the metric runs, and one that needs a missing arm is null.
 */
export interface PolicySplit extends Advice {
  readonly scores: ArmScores;
  /** T0 − D, which is time + quality. */
  readonly gap: Interval | null;
  /** S − D: what matching the teacher would gain. */
  readonly quality: Interval | null;
  /** D0 − D: what an instant server would gain this policy. */
  readonly speedGain: Interval | null;
  /** T0 − D0: what an instant server would leave. */
  readonly qualityNoWait: Interval | null;
  /** speedGain − time: how far the teacher's time cost misleads about this policy. */
  readonly interaction: Interval | null;
  /** Paused − D0: what a running world costs the policy even with instant answers. */
  readonly loopLag: Interval | null;
  /** The part of quality that the sentence loses, where the scene has a sentence teacher. */
  readonly input?: Interval;
  /** The rest of quality. */
  readonly policy?: Interval;
  /** Whether `input` is sure and over the margin. That loss comes before the policy, so training cannot mend it. */
  readonly limitedByInput?: boolean;
  /** How much better than D a paused and a tick-converted evaluation would have made the policy look. */
  readonly overclaim: { readonly paused: Interval | null; readonly converted: Interval | null };
  /** With a baseline: how much better this policy is. */
  readonly improvement?: Interval;
  readonly verdict?: Verdict | null;
}

/** The teacher and every policy on one schedule. */
export interface ScheduleSplit {
  readonly schedule: string;
  readonly skippedShare: number | null;
  readonly teacher: ArmScores;
  /** T0 − S: what waiting costs the teacher. Perfect imitation would leave this. */
  readonly time: Interval | null;
  /** Paused − T0: what a running world costs the teacher even with instant answers. */
  readonly loopLag: Interval | null;
  readonly policies: Readonly<Record<string, PolicySplit>>;
}

/** Two policies that share no schedule, each on its own and paired by seed. */
export interface Matchup {
  readonly policy: string;
  readonly schedule: string;
  readonly rival: string;
  readonly rivalSchedule: string;
  /** Positive when the policy is the better. */
  readonly advantage: Interval;
}

/** The split of every policy on every schedule. */
export interface SplitAnalysis extends Sample {
  readonly metric: string;
  /** The metric as it was used, with its margin. */
  readonly definition: Metric;
  /** Whether idling or the metric's range shows how bad an episode can be. Results before version 3 do not say. */
  readonly boundsCrashes?: boolean;
  readonly baseline?: string;
  readonly splits: readonly ScheduleSplit[];
  /** In a suite, where `splits` weighs the tasks equally: each task by itself. */
  readonly tasks?: Readonly<
    Record<string, { readonly seeds: number; readonly splits: readonly ScheduleSplit[] }>
  >;
  readonly matchups: readonly Matchup[];
  readonly warnings: readonly string[];
}
