// The changes that could be made to one policy's deployment.

import { isDeepStrictEqual } from "node:util";
import { ALIGNMENTS, type Alignment, type ClientSettings, isPaced } from "../../emulator/client.js";
import { gapTicks } from "../../emulator/gaps.js";
import { periodTicksOf, type WaitingRule } from "../../engine/scene.js";
import type { SceneFacts } from "../../experiment/inspect-job.js";
import type { Setup } from "../../experiment/loaded-arm.js";
import { type Trial, unforecast, varied } from "../../experiment/trial.js";
import type { PolicySpec } from "../../loaders/policies.js";
import { grouped, milliseconds, plural } from "../../report/numbers.js";
import type { ScheduleDescription } from "../../schedules/description.js";
import { MAX_INFLIGHT } from "../../schedules/requests.js";
import {
  kindOf,
  NO_WAITING_SCHEDULE,
  PAUSED_SCHEDULE,
  spedUp,
  timingOf,
  withSettings,
} from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { PAUSED } from "../../stats/rows.js";

/** The variants that a change is compared with. */
export const TODAY = "today";
export const INSTANT = "instant";

/** What a change takes, from the least. */
export const EFFORTS = ["none", "setting", "forecaster", "throughput", "hardware"] as const;
export type Effort = (typeof EFFORTS)[number];

/** A deployment has at most one change of each part, and they are applied in this order. */
export const PARTS = [
  "client",
  "align",
  "waiting",
  "pad",
  "retry",
  "pipeline",
  "speed",
  "forecaster",
  "ideal",
] as const;

export interface Change {
  readonly name: string;
  readonly part: (typeof PARTS)[number];
  /** Null for an ideal, which shows what there is to gain and cannot be deployed. */
  readonly effort: Effort | null;
  /** What it takes to deploy, in one sentence. */
  readonly takes: string;
  /** The same setting in LeRobot or openpi. */
  readonly matches?: string;
  /** For `pipeline`: the most requests that are pending at once, and how many go out in a second. */
  readonly inflight?: number;
  readonly requestsPerSecond?: number;
  apply(trials: readonly Trial[]): Trial[];
}

/** What is known of a deployment beside its specs. */
export interface Circumstances {
  readonly facts: SceneFacts;
  readonly rules: Setup["rules"];
  readonly described: ScheduleDescription;
  readonly chunkLength: number | null;
  readonly teacher?: PolicySpec;
  /** Whether the policy falls back on a client of its own when it is given none. */
  readonly hasOwnClient: boolean;
  /** Set for an unfinished run from when requests in flight overtook each other. */
  readonly isStoredWork: boolean;
}

/** LeRobot's and ACT's own. */
const [USUAL_BLEND, USUAL_ENSEMBLE] = [0.7, 0.01];
/** A retry is tried only on a log whose slowest request takes this many time-outs. */
const STALL_TIMEOUTS = 1.5;

function onSchedule(change: (schedule: ScheduleSpec) => ScheduleSpec | undefined): Change["apply"] {
  return (trials) => varied(trials, { schedule: change(trials[0].schedule) ?? trials[0].schedule });
}

function onPolicies(change: (policy: PolicySpec) => PolicySpec): Change["apply"] {
  return (trials) => trials.map((trial) => ({ ...trial, policy: change(trial.policy) }));
}

function speedChanges({ schedule }: Trial, { described: { log } }: Circumstances): Change[] {
  const { hasLatency, faster } = kindOf(schedule);
  const stages = log?.stages ?? [];
  return (faster ? [2, 4] : []).flatMap((factor): Change[] => {
    const [verb, share] = factor === 2 ? ["Halve", ""] : ["Cut", " to a quarter"];
    const whole: Change = {
      name: `faster-${factor}x`,
      part: "speed",
      // No one purchase speeds up a camera, a network and a model alike.
      effort: stages.length > 0 ? null : "hardware",
      takes: hasLatency
        ? `${verb} ${stages.length > 0 ? "every stage at once" : "the latency"}${share}.`
        : `Skip ${factor === 2 ? "half" : "a quarter"} as many ticks.`,
      apply: onSchedule((spec) => spedUp(spec, factor)),
    };
    const ofStages = stages.map((stage): Change => {
      const terms = stages.map((each) => ({ ...each, factor: each.factor / (each === stage ? factor : 1) }));
      const column = terms
        .map((term) => `${term.factor === 1 ? "" : `${term.factor}*`}${term.name}`)
        .join("+");
      return {
        ...{ name: `faster-${factor}x:${stage.name}`, part: "speed", effort: "hardware" },
        takes: `${verb} ${stage.name}${share}.`,
        apply: onSchedule((spec) => withSettings(spec, { column })),
      };
    });
    return [whole, ...ofStages];
  });
}

function requestChanges({ schedule }: Trial, { facts, described, isStoredWork }: Circumstances): Change[] {
  if (!kindOf(schedule).settings?.includes("inflight")) return [];
  const [{ log, gaps }, { tickMs }, periodTicks] = [described, facts, periodTicksOf(facts)];
  const changes: Change[] = [];
  const inflight = Math.ceil((log ? gapTicks(log.maxMs, tickMs) : gaps[gaps.length - 1].ticks) / periodTicks);
  if (inflight > (timingOf(schedule, facts).inflight ?? 1) && inflight <= MAX_INFLIGHT) {
    const requestsPerSecond = 1000 / (periodTicks * tickMs);
    changes.push({
      ...{ name: "pipeline", part: "pipeline", effort: "throughput", inflight, requestsPerSecond },
      takes: `Serve ${grouped(Number(requestsPerSecond.toPrecision(3)))} requests a second, ${gaps.length > 1 ? "up to " : ""}${inflight} at once.`,
      apply: onSchedule((spec) =>
        withSettings(spec, { inflight, ...(isStoredWork && log && { overtake: 1 }) }),
      ),
    });
  }
  if (!log) return changes;
  const usualTicks = gapTicks(log.p95Ms, tickMs);
  // Rounded down, since a hair more would cost a whole tick.
  const usualMs = Math.floor(1000 * usualTicks * tickMs + 1e-6) / 1000;
  if (gaps[0].ticks < usualTicks)
    changes.push({
      ...{ name: "pad", part: "pad", effort: "setting" },
      takes: `Hold early answers until ${milliseconds(usualMs)}, for a steady delay.`,
      apply: onSchedule((spec) => withSettings(spec, { pad: `${usualMs}ms` })),
    });
  if (log.maxMs > STALL_TIMEOUTS * usualMs)
    changes.push({
      ...{ name: "retry", part: "retry", effort: "throughput" },
      takes: `Give up on a request after ${milliseconds(usualMs)}, and ask afresh.`,
      apply: onSchedule((spec) => withSettings(spec, { timeout: `${usualMs}ms` })),
    });
  return changes;
}

function waitingChanges({ rules, facts }: Circumstances): Change[] {
  const waiting = (name: string, onSkip: WaitingRule, takes: string): Change[] =>
    onSkip === rules.onSkip
      ? []
      : [
          {
            name,
            part: "waiting",
            effort: "setting",
            takes,
            apply: (trials) => varied(trials, { rules: { onSkip } }),
          },
        ];
  const canKeep = facts.hasContinuousActions && Array.isArray(facts.idle) && facts.idle.flat(9).length > 1;
  return [
    ...waiting("other-hold", "repeat", "Repeat the last action while waiting."),
    ...waiting(
      rules.onSkip === "repeat" ? "other-hold" : "wait-idle",
      "idle",
      "Play the idle action while waiting.",
    ),
    ...(canKeep ? waiting("keep:-1", "keep:-1", "Idle while waiting, but keep the last component.") : []),
  ];
}

const ALIGNING: Readonly<Record<Alignment, string>> = {
  played: "Skip as many of a chunk's actions as were played meanwhile.",
  elapsed: "Skip a chunk's actions whose ticks have passed.",
  start: "Play each chunk from its first action.",
};

function chunkChanges(
  { policy }: Trial,
  { facts, rules, chunkLength: length, hasOwnClient }: Circumstances,
): Change[] {
  if (length === null || length === 1) return [];
  const [half, periodTicks, ownAlign] = [
    Math.ceil(length / 2),
    periodTicksOf(facts),
    policy.align ?? rules.chunkAlign,
  ];
  const client = (name: string, settings: ClientSettings, takes: string, matches: string): Change => ({
    ...{ name: `client-${name}`, part: "client", effort: "setting", takes, matches },
    apply: onPolicies(({ every, execute, blend, ensemble, align, ...rest }) => ({
      ...rest,
      ...(align && !settings.execute && { align }),
      ...settings,
    })),
  });
  const refillSeconds = Number((((length - half) * periodTicks * facts.tickMs) / 1000).toPrecision(3));
  return [
    client(
      "plain",
      hasOwnClient ? { align: ownAlign } : {},
      "Ask again as each answer arrives, and play on meanwhile.",
      "LeRobot's --inference.type=remote",
    ),
    ...[...new Set([length, half, Math.ceil(length / 4)])].map((execute) =>
      client(
        `execute-${execute}`,
        { execute },
        `Play each chunk's first ${plural(execute, "action")}, then wait for the next.`,
        `LeRobot's n_action_steps=${execute} with --inference.type=sync, or openpi's ActionChunkBroker with action_horizon=${execute}`,
      ),
    ),
    client(
      `every-${half}`,
      { every: half },
      `Ask at most every ${plural(half, periodTicks > 1 ? "period" : "tick")}, and play on meanwhile.`,
      `LeRobot's --inference.type=remote with refill_seconds of about ${refillSeconds}`,
    ),
    ...(facts.isDiscrete
      ? []
      : [
          client(
            "blend",
            { blend: USUAL_BLEND },
            "Blend each new chunk into the one that is playing.",
            `LeRobot's blend_weight=${USUAL_BLEND}`,
          ),
          client(
            "ensemble",
            { ensemble: USUAL_ENSEMBLE },
            "Average all chunks that cover a tick.",
            `temporal_ensemble_coeff=${USUAL_ENSEMBLE} of LeRobot's ACT`,
          ),
        ]),
    ...ALIGNMENTS.filter((align) => align !== ownAlign && !policy.forecast).map(
      (align): Change => ({
        ...{ name: `align-${align}`, part: "align", effort: "setting", takes: ALIGNING[align] },
        apply: onPolicies((own) => ({ ...own, align })),
      }),
    ),
  ];
}

/** The same deployment with no waiting. */
export function instantOf(now: readonly Trial[]): Trial[] {
  const [{ schedule }] = now;
  return varied(unforecast(now), {
    schedule: schedule.isConverted || schedule.kind === PAUSED ? PAUSED_SCHEDULE : NO_WAITING_SCHEDULE,
  });
}

function idealChanges({ teacher, described: { log } }: Circumstances): Change[] {
  const ideal = (name: string, takes: string, apply: Change["apply"]): Change => ({
    name,
    part: "ideal",
    effort: null,
    takes,
    apply,
  });
  return [
    ideal(INSTANT, "Upper limit: no computing time at all.", instantOf),
    ideal("predict", "Keep the latency, but predict the state perfectly.", (now) =>
      varied(unforecast(now), { rules: { predict: true } }),
    ),
    // Nobody can make a slow request finish. A real time-out loses its answer, which may well do harm.
    ...(log && log.maxMs > log.medianMs
      ? [
          ideal(
            "cut-tail",
            `Answer slow requests at the median, ${milliseconds(log.medianMs)}.`,
            onSchedule((spec) => withSettings(spec, { cap: `${log.medianMs}ms` })),
          ),
        ]
      : []),
    ...(teacher
      ? [
          ideal("imitate", "Retrain to the teacher's level, at today's latency.", ([own]) =>
            varied([own], { policy: teacher, model: undefined }),
          ),
        ]
      : []),
  ];
}

/** The trials with these changes made. Undefined where they do not go together, or one of them leaves the deployment as it is. */
export function deploy(
  now: readonly Trial[],
  changes: readonly Change[],
  facts: SceneFacts,
): Trial[] | undefined {
  let trials = varied(now, {});
  for (const change of inPartOrder(changes)) {
    const changed = change.apply(trials);
    const gist = (all: readonly Trial[]): unknown =>
      all.map(({ policy, schedule, rules }) => [policy, schedule.text, rules]);
    if (change.name !== INSTANT && isDeepStrictEqual(gist(changed), gist(trials))) return undefined;
    trials = changed;
  }
  const overlaps = (timingOf(trials[0].schedule, facts).inflight ?? 1) > 1;
  const clashes = ({ policy }: Trial): boolean =>
    (overlaps && (isPaced(policy) || policy.forecast !== undefined)) ||
    (policy.execute !== undefined && policy.align !== undefined);
  return trials.some(clashes) ? undefined : trials;
}

/** All that may apply, alone or with others. */
export function changesTo([now]: readonly Trial[], circumstances: Circumstances): Change[] {
  return [
    ...speedChanges(now, circumstances),
    ...requestChanges(now, circumstances),
    ...waitingChanges(circumstances),
    ...chunkChanges(now, circumstances),
    ...idealChanges(circumstances),
  ];
}

/** The order in which a combination's changes are applied and named. */
export function inPartOrder(changes: readonly Change[]): Change[] {
  return changes.toSorted((one, other) => PARTS.indexOf(one.part) - PARTS.indexOf(other.part));
}
