// The changes that could be made to one policy's deployment.

import { isDeepStrictEqual } from "node:util";
import { type ClientSettings, isPaced } from "../../emulator/client.js";
import { gapTicks } from "../../emulator/gaps.js";
import { periodTicksOf } from "../../engine/scene.js";
import type { SceneFacts } from "../../experiment/inspect-job.js";
import type { Setup } from "../../experiment/loaded-arm.js";
import { type Trial, unforecast, varied } from "../../experiment/trial.js";
import type { PolicySpec } from "../../loaders/policies.js";
import { milliseconds, plural } from "../../report/numbers.js";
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

export interface Change {
  /** One for each of the arm's policies. */
  readonly trials: readonly Trial[];
  readonly name: string;
  /** A team could make a `played` change. An `ideal` one shows what there is to gain. */
  readonly kind: "played" | "ideal";
  /** What it takes to deploy, in one sentence. */
  readonly takes: string;
  /** For `pipeline`: the most requests that are pending at once. */
  readonly inflight?: number;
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

function serverChanges(now: readonly Trial[], { facts, described, isStoredWork }: Circumstances): Change[] {
  const [{ schedule }] = now;
  const changes: Change[] = [];
  const add = (name: string, changed: ScheduleSpec | undefined, takes: string, inflight?: number): void => {
    if (changed)
      changes.push({
        trials: varied(now, { schedule: changed }),
        name,
        kind: "played",
        takes,
        ...(inflight && { inflight }),
      });
  };
  const { hasLatency, settings = [] } = kindOf(schedule);
  add("faster-2x", spedUp(schedule, 2), hasLatency ? "Halve the latency." : "Skip half as many ticks.");
  add(
    "faster-4x",
    spedUp(schedule, 4),
    hasLatency ? "Cut the latency to a quarter." : "Skip a quarter as many ticks.",
  );
  const { log, gaps } = described;
  const periodTicks = periodTicksOf(facts);
  const longestTicks = log ? gapTicks(log.maxMs, facts.tickMs) : gaps[gaps.length - 1].ticks;
  const needed = Math.ceil(longestTicks / periodTicks);
  const { inflight = 1 } = timingOf(schedule, facts);
  if (
    settings.includes("inflight") &&
    needed > inflight &&
    needed <= MAX_INFLIGHT &&
    !now.some(({ policy }) => isPaced(policy) || policy.forecast)
  )
    add(
      "pipeline",
      withSettings(schedule, { inflight: needed, ...(isStoredWork && log && { overtake: 1 }) }),
      `Ask ${periodTicks > 1 ? "in every period" : "on every tick"}, with ${gaps.length > 1 ? "up to " : ""}${needed} in flight.`,
      needed,
    );
  return changes;
}

function clientChanges(
  now: readonly Trial[],
  { facts, rules, chunkLength: length, hasOwnClient }: Circumstances,
): Change[] {
  if (length === null || length === 1) return [];
  const half = Math.ceil(length / 2);
  const clients: [name: string, client: ClientSettings, takes: string][] = [
    [
      "plain",
      hasOwnClient ? { align: now[0].policy.align ?? rules.chunkAlign } : {},
      "Ask again as each answer arrives, and play on meanwhile.",
    ],
    ...[...new Set([length, half, Math.ceil(length / 4)])].map((execute): (typeof clients)[number] => [
      `execute-${execute}`,
      { execute },
      `Play each chunk's first ${plural(execute, "action")}, and then wait for the next.`,
    ]),
    [
      `every-${half}`,
      { every: half },
      `Ask at most every ${plural(half, periodTicksOf(facts) > 1 ? "period" : "tick")}, and play on meanwhile.`,
    ],
    ["blend", { blend: USUAL_BLEND }, "Ask as each answer arrives, and blend it into the chunk in force."],
    [
      "ensemble",
      { ensemble: USUAL_ENSEMBLE },
      "Ask as each answer arrives, and average all chunks that cover a tick.",
    ],
  ];
  const { inflight = 1 } = timingOf(now[0].schedule, facts);
  return clients.flatMap(([name, client, takes]): Change[] => {
    const trials = now.map(({ policy: { every, execute, blend, ensemble, align, ...policy }, ...trial }) => ({
      ...trial,
      policy: { ...policy, ...(align && !client.execute && { align }), ...client },
    }));
    const cannot = isPaced(client) ? inflight > 1 : name !== "plain" && facts.isDiscrete;
    return cannot || isDeepStrictEqual(trials, now)
      ? []
      : [{ trials, name: `client-${name}`, kind: "played", takes }];
  });
}

/** The same deployment with no waiting. */
export function instantOf(now: readonly Trial[]): Trial[] {
  const [{ schedule }] = now;
  return varied(unforecast(now), {
    schedule: schedule.isConverted || schedule.kind === PAUSED ? PAUSED_SCHEDULE : NO_WAITING_SCHEDULE,
  });
}

function idealChanges(
  now: readonly Trial[],
  { facts, teacher, described: { log } }: Circumstances,
): Change[] {
  const kind = "ideal";
  const changes: Change[] = [
    { trials: instantOf(now), name: INSTANT, kind, takes: "Answer within a tick." },
    {
      trials: varied(unforecast(now), { rules: { predict: true } }),
      name: "predict",
      kind,
      takes: "Foresee the state, as retraining can.",
    },
  ];
  // Nobody can make a slow request finish. A real time-out loses its answer, which may well do harm.
  if (log && log.maxMs > log.medianMs)
    changes.push({
      trials: varied(now, { schedule: withSettings(now[0].schedule, { cap: `${log.medianMs}ms` }) }),
      name: "cut-tail",
      kind,
      takes: `Answer slow requests at the median, ${milliseconds(log.medianMs)}.`,
    });
  const { inflight = 1 } = timingOf(now[0].schedule, facts);
  if (
    teacher &&
    !isDeepStrictEqual(
      [teacher],
      now.map(({ policy }) => policy),
    ) &&
    !(inflight > 1 && isPaced(teacher))
  )
    changes.push({
      trials: varied([now[0]], { policy: teacher, model: undefined }),
      name: "imitate",
      kind,
      takes: "Match the teacher, at today's latency.",
    });
  return changes;
}

/** Those that apply. */
export function changesTo(now: readonly Trial[], circumstances: Circumstances): Change[] {
  const repeats = circumstances.rules.onSkip === "repeat";
  const otherHold: Change = {
    trials: varied(now, { rules: { onSkip: repeats ? "idle" : "repeat" } }),
    name: "other-hold",
    kind: "played",
    takes: repeats
      ? "Idle on a tick with no new action."
      : "Repeat the last action on a tick with no new one.",
  };
  return [
    ...serverChanges(now, circumstances),
    otherHold,
    ...clientChanges(now, circumstances),
    ...idealChanges(now, circumstances),
  ];
}
