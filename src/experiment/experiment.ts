import type { Metric } from "../engine/metric.js";
import { InputError, option } from "../io/input-error.js";
import type { SeedRange } from "../io/seeds.js";
import type { Arm } from "../loaders/arms.js";
import type { PolicySpec } from "../loaders/policies.js";
import type { PolicySettings } from "../loaders/policy-settings.js";
import type { Plan } from "../run/result.js";
import type { PlayedDelay, RequestFacts } from "../schedules/facts.js";
import { distinctSchedules } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import type { Unit } from "../stats/sample.js";
import type { SceneFacts } from "./inspect-job.js";
import type { Preflight } from "./jobs.js";
import type { Setup } from "./loaded-arm.js";
import type { Margin } from "./metric.js";

/** Options that have been checked against the scene, with their defaults filled in. */
export interface Experiment {
  readonly setup: Setup;
  /** The scene's name, where it is one of a suite. */
  readonly task?: string;
  readonly facts: SceneFacts;
  /** Absent when neither the scene nor the options have one. */
  readonly teacher?: PolicySpec;
  readonly arms: readonly Arm[];
  /** The schedules of the arms that have none of their own. */
  readonly schedules: readonly ScheduleSpec[];
  /** Statistics of the requests, by the text of each schedule that states latencies. */
  readonly requests: Readonly<Record<string, RequestFacts | undefined>>;
  readonly seeds: SeedRange;
  readonly metric: string;
  readonly definition: Metric;
  /** The margin as the user gave it. `definition` has it in the metric's units. */
  readonly givenMargin?: Margin;
  readonly unit: Unit;
  readonly plan: Plan;
  /** The batch size of each batched policy, by its source. */
  readonly batchSizes: ReadonlyMap<string, number>;
  /** Each policy's default settings, by its source. They have already been applied to the arms. */
  readonly ownSettings: ReadonlyMap<string, PolicySettings>;
  readonly learntSeeds: readonly SeedRange[];
  /** Set where episodes also count how much their continuous actions change. */
  readonly countsChanges?: boolean;
  /** Each policy's episode on the first seed, from the checks before the run. */
  readonly probed: ReadonlyMap<string, Preflight>;
}

/** The scene and its timing, as a result states them. */
export interface SceneSummary {
  readonly scene: string;
  readonly timing: Setup["rules"] & Pick<SceneFacts, "tickMs" | "lag" | "periodMs">;
  /** Latencies that rounding to ticks changes, with the delay that is played. */
  readonly delays?: readonly PlayedDelay[];
  /** Fixed latencies that are exactly a whole number of ticks. */
  readonly edges?: readonly {
    readonly schedule: string;
    readonly latencyMs: number;
    readonly ticks: number;
  }[];
  /** Where policies have schedules of their own: the mean latency of each schedule that states any. */
  readonly latenciesMs?: Readonly<Record<string, number>>;
}

export function summarizeScene(experiment: Experiment): SceneSummary {
  const { setup, facts, arms, requests } = experiment;
  const { tickMs, lag, periodMs } = facts;
  const played = distinctSchedules(arms.flatMap((arm) => schedulesOf(arm, experiment)));
  const delays = played.flatMap(({ text }) => requests[text]?.delay ?? []);
  const stated = played.flatMap(({ text: schedule }) =>
    requests[schedule] ? { schedule, ...requests[schedule] } : [],
  );
  const edges = stated.flatMap(({ schedule, latencyMs, edgeTicks: ticks }) =>
    ticks ? { schedule, latencyMs, ticks } : [],
  );
  const areCandidates = arms.length > 1 && arms.some(({ schedule }) => schedule);
  return {
    scene: setup.scene.name,
    timing: { tickMs, lag, ...(periodMs && { periodMs }), ...setup.rules },
    ...(delays.length > 0 && { delays }),
    ...(edges.length > 0 && { edges }),
    ...(areCandidates && {
      latenciesMs: Object.fromEntries(stated.map(({ schedule, latencyMs }) => [schedule, latencyMs])),
    }),
  };
}

export function schedulesOf({ schedule }: Arm, { schedules }: Experiment): readonly ScheduleSpec[] {
  return schedule ? [schedule] : schedules;
}

export function checkBaseline({ arms }: Experiment, baseline: string | undefined): void {
  const labels = arms.map(({ label }) => label);
  if (baseline === undefined || labels.includes(baseline)) return;
  throw new InputError(
    `"${baseline}" is not among the policies, which are ${labels.join(", ")}.`,
    option("baseline"),
  );
}
