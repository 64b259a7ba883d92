// Statistics of each policy's chunks, and the checks for policies with a queue of their own.

import type { ChunkUse } from "../engine/policy.js";
import { codedError } from "../io/input-error.js";
import { formatPolicy } from "../loaders/arms.js";
import { type PolicySpec, policyLoaderOf } from "../loaders/policies.js";
import type { Session } from "../run/session.js";
import { definedOrNull } from "../stats/interval.js";
import { sum } from "../stats/moments.js";
import { type EpisodeRow, groupBy, nameOfSide, type Side, totalOf } from "../stats/rows.js";
import type { Setup } from "./loaded-arm.js";
import { hiddenQueueJob } from "./queue-job.js";

/** The chunk statistics of one arm on one schedule. */
export interface ChunkSummary extends Side {
  /** The share of ticks that no chunk had an action for, those before the first one included. */
  readonly starvedShare: number;
  /** The mean, over the actions played, of the ticks since their chunk's observation. */
  readonly ageTicks: number | null;
  /** The share of chunks that had no action left when they landed. */
  readonly expiredShare: number | null;
}

/** Summarises the arms that answered in chunks. */
export function summarizeChunks(rows: readonly EpisodeRow[]): ChunkSummary[] {
  const chunking = new Set(rows.filter(({ chunks }) => chunks).map(nameOfSide));
  if (chunking.size === 0) return [];
  return [...groupBy(rows, nameOfSide)].flatMap(([name, own]) => {
    const total = (key: keyof ChunkUse): number => sum(own.map(({ chunks }) => chunks?.[key] ?? 0));
    if (!chunking.has(name)) return [];
    return {
      arm: own[0].arm,
      schedule: own[0].schedule,
      starvedShare: 1 - total("playedTicks") / totalOf(own, "ticks"),
      ageTicks: definedOrNull(total("ageTicks") / total("playedTicks")),
      expiredShare: definedOrNull(total("expired") / total("landed")),
    };
  });
}

export function expiryWarnings(summaries: readonly ChunkSummary[], schedules: readonly string[]): string[] {
  return summaries.flatMap(({ arm, schedule, expiredShare }) =>
    expiredShare && schedules.includes(schedule)
      ? `On ${schedule}, ${Number((100 * expiredShare).toPrecision(3))}% of the chunks of ${arm} expire before they arrive: all their actions ` +
        "are meant for ticks that have passed. Plan further ahead, or play them from their start with execute=."
      : [],
  );
}

/** Refuses users' code or a server that hides a queue, unless it plays only paused, where that does no harm. */
export async function refuseHiddenQueues(
  session: Session,
  setup: Setup,
  seed: number,
  policies: readonly PolicySpec[],
): Promise<void> {
  const distinct = new Map(policies.map((policy) => [formatPolicy(policy), policy]));
  for (const [name, policy] of distinct) {
    if ((policy.queue ?? 1) > 1)
      session.note(
        `${name} is called ${policy.queue} times on one observation. If it keeps a history of frames, that fills with copies: stack the frames in the scene.`,
      );
    // openpi's protocol has no sessions, so two episodes at once could take each other's actions from the queue.
    if ((policy.queue ?? 1) > 1 && policyLoaderOf(policy).isServer) session.runOneAtATime();
    if (policy.queue !== undefined || !policyLoaderOf(policy).keepsState) continue;
    const length = await session.runAfresh(hiddenQueueJob, { setup, policy, seed });
    if (length === null) continue;
    throw codedError(
      "hidden-queue",
      `${policy.source} responds to only one observation in ${length}, so it hands out actions from a queue of its own. Every late answer ` +
        `would then stretch its plan, and its score would mislead. Return the whole plan as a Chunk, or write ${policy.source},queue=${length}. ` +
        "If this is intended, queue=1 turns the check off.",
    );
  }
}
