import type { ClientSettings } from "../emulator/client.js";
import type { Schedule } from "../emulator/timeline.js";
import { periodTicksOf } from "../engine/scene.js";
import { type LogSummary, summarizeLog } from "./log-summary.js";
import { isLog, kindOf, resolveSchedule } from "./schedules.js";
import type { Clock, ScheduleSpec } from "./spec.js";

/** How often each length comes, shortest first. The shares add up to 1. */
export type Distribution = readonly { readonly ticks: number; readonly share: number }[];

/** What a schedule amounts to on a clock, in the long run. */
export interface ScheduleDescription {
  readonly schedule: string;
  readonly skippedShare: number;
  /** Ticks from a request to its answer, over the answers that are not dropped. */
  readonly gaps: Distribution;
  /** The lengths of the runs of skipped ticks. */
  readonly skippedRuns: Distribution;
  /** The start of one episode. */
  readonly timeline: {
    readonly seed: number;
    readonly ticks: number;
    readonly decisions: readonly { readonly observedAt: number; readonly inForceAt: number }[];
  };
  readonly log?: LogSummary;
}

export const TIMELINE = { seed: 860_000, ticks: 90 };
const SAMPLED_DECISIONS = 100_000;
const SAMPLED_EPISODES = 100;
/** A random host draws for every tick, so the sample of one that skips nearly all is cut short. */
const SAMPLED_TICKS = 5_000_000;

function distributionOf(counts: ReadonlyMap<number, number>): Distribution {
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  return [...counts]
    .map(([ticks, count]) => ({ ticks, share: count / total }))
    .sort((one, other) => one.ticks - other.ticks);
}

function measure(
  schedule: Schedule,
  episodes: number,
  decisions: number,
): Pick<ScheduleDescription, "skippedShare" | "gaps" | "skippedRuns"> {
  const [gaps, skippedRuns] = [new Map<number, number>(), new Map<number, number>()];
  const add = (counts: Map<number, number>, length: number) =>
    counts.set(length, (counts.get(length) ?? 0) + 1);
  let [ticks, skippedTicks] = [0, 0];
  for (let seed = 0; seed < episodes; seed++) {
    const timeline = schedule(seed);
    // The first wait is passed over, since it may begin amid failed requests.
    timeline.next();
    timeline.next();
    for (let decision = 0; decision < decisions; decision++) {
      const { inForceAt } = timeline;
      timeline.next();
      const stride = timeline.inForceAt - inForceAt;
      const skipped = Math.max(0, stride - timeline.periodTicks);
      add(gaps, timeline.arrivesAt - timeline.sentAt);
      if (skipped > 0) add(skippedRuns, skipped);
      ticks += stride;
      skippedTicks += skipped;
    }
  }
  return {
    skippedShare: skippedTicks / ticks,
    gaps: distributionOf(gaps),
    skippedRuns: distributionOf(skippedRuns),
  };
}

function startOf(schedule: Schedule): ScheduleDescription["timeline"] {
  const timeline = schedule(TIMELINE.seed);
  const decisions = [];
  for (timeline.next(); timeline.observedAt < TIMELINE.ticks; timeline.next()) {
    decisions.push({ observedAt: timeline.observedAt, inForceAt: timeline.inForceAt });
  }
  return { ...TIMELINE, decisions };
}

/** Describes any schedule as plain JSON. A log is measured over whole cycles, and other schedules over a sample of episodes. */
export function describeSchedule(
  spec: ScheduleSpec,
  clock: Clock,
  client?: ClientSettings,
): ScheduleDescription {
  const { text } = spec;
  const scheduleOf = (measured: ScheduleSpec): Schedule => resolveSchedule(measured, clock, 0, client);
  const timeline = startOf(scheduleOf(spec));
  if (isLog(spec)) {
    const log = summarizeLog(spec, clock.tickMs);
    // Where no request's wait depends on another's, order changes no figure, and a replay gives the exact ones.
    const isOrderless = log.successful === log.samples && spec.values.inflight === 1;
    const measured = isOrderless ? { ...spec, values: { ...spec.values, order: "replay" } } : spec;
    const decisions = log.successful * Math.ceil(SAMPLED_DECISIONS / log.samples);
    return { schedule: text, ...measure(scheduleOf(measured), 1, decisions), timeline, log };
  }
  const share = kindOf(spec).share?.(spec.values);
  const pace = (client?.every ?? client?.execute ?? 1) * periodTicksOf(clock);
  const stated = pace === 1 && !client?.execute ? share : undefined;
  const decisions = Math.min(SAMPLED_DECISIONS, (SAMPLED_TICKS * (1 - (share ?? 0))) / pace);
  const figures = measure(scheduleOf(spec), SAMPLED_EPISODES, Math.ceil(decisions / SAMPLED_EPISODES));
  return { schedule: text, ...figures, skippedShare: stated ?? figures.skippedShare, timeline };
}
