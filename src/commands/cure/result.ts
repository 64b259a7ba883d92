import type { Metric } from "../../engine/metric.js";
import type { SceneSummary } from "../../experiment/experiment.js";
import type { ReportData } from "../../experiment/report-data.js";
import type { Result } from "../../run/result.js";
import type { Interval } from "../../stats/interval.js";
import type { EpisodeRow } from "../../stats/rows.js";
import type { Sample } from "../../stats/sample.js";
import type { RequirementChecks } from "../requirements.js";
import type { ForecasterOutcome } from "./forecasting.js";
import type { Choice, Cure } from "./ranking.js";
import type { Recommendation } from "./recommend.js";
import type { LeastSpeedUp } from "./speed-up.js";
import type { TaskScores } from "./tasks.js";
export interface PolicyCures {
  readonly schedule: string;
  readonly now: Interval;
  /** The score with no waiting, lag or observation delay. Results before version 3 lack it, and the next two. */
  readonly paused?: Interval;
  /** From the paused score to `now`. */
  readonly loss?: Interval;
  /** From the paused score to that with no waiting, which no speed-up can win back. */
  readonly loopLag?: Interval;
  /** Over the baseline, each on its own schedule. */
  readonly improvement?: Interval;
  /** With continuous actions: the root mean square of today's change in a tick. */
  readonly actionChange?: number;
  /** The cheapest deployment that is as good as the best. Results before version 3 lack it. */
  readonly recommended?: Recommendation;
  readonly forecaster?: ForecasterOutcome;
  /** In a suite, by task. */
  readonly tasks?: Readonly<Record<string, TaskScores>>;
  /** The changes that altered no episode, and so are not among the cures. */
  readonly withoutEffect?: readonly string[];
  /** Largest gain first. */
  readonly cures: readonly Cure[];
  readonly leastSpeedUp: LeastSpeedUp | null;
}

/** What each change to each policy's deployment gains. */
export interface CureResult extends Result, SceneSummary, Sample, Partial<RequirementChecks> {
  readonly metric: string;
  readonly definition: Metric;
  /** Whether idling or the metric's range shows how bad an episode can be. */
  readonly boundsCrashes?: boolean;
  /** With several policies: which to deploy. */
  readonly deploy?: Choice;
  /** By label. */
  readonly policies: Readonly<Record<string, PolicyCures>>;
  /** Each row's `variant` is a cure's name, `today` or `paused`, or for the confirmation begins with `fresh`. */
  readonly rows: readonly EpisodeRow[];
  readonly baseline?: string;
  readonly reportData?: ReportData;
}
