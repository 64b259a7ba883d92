import { Client, type ClientSettings } from "../emulator/client.js";
import { retrace } from "../emulator/retrace.js";
import { chunk } from "../engine/policy.js";
import { definedOrNull } from "../stats/interval.js";
import { mean } from "../stats/moments.js";
import { TIMELINE } from "./description.js";
import { resolveSchedule } from "./schedules.js";
import type { Clock, ScheduleSpec } from "./spec.js";

/** What a client makes of chunks on a schedule. */
export interface ChunkTimeline {
  readonly length: number;
  /** In the long run. */
  readonly starvedShare: number;
  readonly ageTicks: number | null;
  /** Among the ticks that the timeline shows. Like a decision's `inForceAt`, each is the state that its step produces. */
  readonly starvedAt: readonly number[];
}

const SAMPLED_TICKS = 100_000;

export function describeChunks(
  spec: ScheduleSpec,
  clock: Clock,
  { every, execute, align }: ClientSettings,
  length: number,
): ChunkTimeline {
  const answer = chunk(new Array<number>(length).fill(0));
  const timeline = resolveSchedule(spec, clock, 0, { every, execute })(TIMELINE.seed);
  const steps = retrace(timeline, new Client<unknown>(0, { execute, align }), () => answer, SAMPLED_TICKS);
  const played = steps.filter(({ isStarved }) => !isStarved);
  return {
    length,
    starvedShare: 1 - played.length / steps.length,
    ageTicks: definedOrNull(mean(played.map(({ ageTicks }) => ageTicks ?? 0))),
    starvedAt: steps.slice(0, TIMELINE.ticks - 1).flatMap(({ isStarved }, at) => (isStarved ? at + 1 : [])),
  };
}
