import type { Metric } from "../../engine/metric.js";
import type { SceneSummary } from "../../experiment/experiment.js";
import type { PolicySpec } from "../../loaders/policies.js";
import type { Result } from "../../run/result.js";
import type { Interval } from "../../stats/interval.js";
import type { EpisodeRow } from "../../stats/rows.js";
import type { Sample } from "../../stats/sample.js";
import type { BreakEven } from "../../switch/break-even.js";
import type { TriggerRules } from "../../switch/gate.js";
import type { PlanRules } from "../../switch/plan.js";
import type { Causes } from "../../switch/record.js";
import type { Mode } from "../../switch/switch.js";
import type { Routes } from "./routes.js";

export interface SwitchArm extends Causes {
  readonly score: Interval;
  /** Over the actor alone. Positive is better whichever way the metric runs. */
  readonly gain: Interval;
  /** How often the gate opened, in all and in a minute of play. */
  readonly thoughts: number;
  readonly thoughtsPerMinute: number;
  readonly failedThoughts: number;
  /** The shares of requests that a plan or advice guided, and on which a plan differed from the actor. */
  readonly guidedShare: number;
  readonly overriddenShare: number;
}

export interface SwitchComparison extends Sample {
  readonly arms: {
    readonly actor: SwitchArm;
    /** The gated thinker, at its thinking time. */
    readonly gated: SwitchArm;
    /** The same, with each reply in time for the next request. */
    readonly instant: SwitchArm;
    /** The same gate with no thinker: it plans to explore. */
    readonly rule: SwitchArm;
    /** The same thinker behind a gate that opens by chance, as often. */
    readonly random: SwitchArm;
    /** The teacher in the actor's place, where there is one. */
    readonly teacher?: SwitchArm;
  };
  /** instant − actor: what the thinker's answers are worth. */
  readonly instantGain: Interval;
  /** instant − gated: how much of that its thinking time takes back. */
  readonly timeCost: Interval;
  /** gated − actor, which is instantGain − timeCost. */
  readonly netGain: Interval;
  /** gated − random: what choosing the moment is worth. */
  readonly overRandom: Interval;
  /** gated − rule: what the thinker is worth over a fixed reaction. */
  readonly overRule: Interval;
}

/** What a gated thinker gains, and how much of that its thinking time takes back. */
export interface SwitchResult extends Result, SceneSummary, SwitchComparison {
  readonly metric: string;
  readonly definition: Metric;
  /** The actor's label. */
  readonly actor: string;
  readonly schedule: string;
  readonly thinker: { readonly name: string; readonly thinkTime: string; readonly errorRate: number | null };
  /** Windows are in ticks. */
  readonly gate: TriggerRules &
    PlanRules & {
      readonly mode: Mode;
      readonly windowScale: number;
      /** The learned trigger's server. */
      readonly judge?: PolicySpec;
      readonly noFrames?: boolean;
      readonly basics?: boolean;
      readonly noRepeats?: boolean;
    };
  readonly breakEven: BreakEven;
  readonly rows: readonly EpisodeRow[];
  readonly reportData?: { readonly routes: Routes };
}
