// A log is only a sample of its server. Its slow version is about the worst server that could have given that sample.

import { gapTicks } from "../emulator/gaps.js";
import { createRandom, randomIndex, shuffle } from "../engine/random.js";
import { sum } from "../stats/moments.js";
import type { LatencyLog } from "./logs/log.js";
import { type RequestSettings, type Requests, requestsOf, withWhatIf } from "./requests.js";
import type { ScheduleSpec } from "./spec.js";

const RESAMPLES = 1000;
const PERCENTILE = 0.975;
/** By the rule of three, a stall that strikes 3 in n requests is still absent from one log in twenty. */
export const UNSEEN_STALLS = 3;
/** Each lasts this many times as long as the log's longest request. */
export const STALL_FACTOR = 2;

/** For each block of requests, its ticks and the sum of the actions' ages over them, with one request at a time. */
function sumBlocks(
  { count, latencyMs, failed }: Requests,
  indexAt: (place: number) => number,
  length: number,
  tickMs: number,
): { ticks: Float64Array; ages: Float64Array } {
  const blocks = Math.ceil(count / length);
  const [ticks, ages] = [new Float64Array(blocks), new Float64Array(blocks)];
  let age = gapTicks(latencyMs(indexAt(count - 1)), tickMs);
  for (let place = 0; place < blocks * length; place++) {
    const [index, block] = [indexAt(place), Math.floor(place / length)];
    const gap = gapTicks(latencyMs(index), tickMs);
    ticks[block] += gap;
    ages[block] += gap * (age + (gap - 1) / 2);
    age = failed(index) ? age + gap : gap;
  }
  return { ticks, ages };
}

/**
 * The resample of n requests, in blocks of √n, at the 97.5th percentile of the actions' mean age. Three of its requests
 * are then set to twice the log's longest. Ages are those under the what-if settings, and the log is that before them.
 */
export function slowVersion(requests: Requests, tickMs: number): LatencyLog {
  const { count, resampled } = requests;
  const log = requests.log as LatencyLog;
  // Blocks of a sorted log would be all fast or all slow.
  const order = resampled
    ? shuffle(
        new Uint32Array(count).map((_, index) => index),
        createRandom(0, "order of a slow log"),
      )
    : undefined;
  const indexAt = (place: number): number => order?.[place % count] ?? place % count;
  const length = Math.round(Math.sqrt(count));
  const { ticks, ages } = sumBlocks(requests, indexAt, length, tickMs);

  const random = createRandom(0, "slow log");
  const resamples = Array.from({ length: RESAMPLES }, () => {
    const blocks = new Uint32Array(ticks.length).map(() => randomIndex(random, ticks.length));
    const totalOf = (values: Float64Array): number => sum(Array.from(blocks, (block) => values[block]));
    return { blocks, meanAge: totalOf(ages) / totalOf(ticks) };
  }).sort((one, other) => one.meanAge - other.meanAge);
  const { blocks } = resamples[Math.ceil(PERCENTILE * RESAMPLES) - 1];
  const sourceOf = (place: number): number =>
    indexAt(blocks[Math.floor(place / length)] * length + (place % length));

  const latenciesMs = log.latenciesMs.map((_, place) => log.latenciesMs[sourceOf(place)]);
  const failed = log.failed.map((_, place) => log.failed[sourceOf(place)]);
  const stallMs = STALL_FACTOR * log.latenciesMs.reduce((longest, each) => Math.max(longest, each));
  for (let stall = 0; stall < UNSEEN_STALLS; stall++)
    latenciesMs[Math.floor(((stall + 0.5) * count) / UNSEEN_STALLS)] = stallMs;
  return { ...log, latenciesMs, failed };
}

/** Each job would otherwise make it anew. One is kept for each log, since it is as large as the log. */
const latest = new WeakMap<LatencyLog, { readonly key: string; readonly slow: LatencyLog }>();

/** The requests that a spec plays, which under `slow=1` are those of its log's slow version. */
export function playedRequests(spec: ScheduleSpec<RequestSettings>, tickMs: number): Requests {
  const given = requestsOf(spec);
  if (!spec.values.isSlow || !given.log) return given;
  const key = JSON.stringify([spec.values, tickMs]);
  let made = latest.get(given.log);
  if (made?.key !== key) {
    made = { key, slow: slowVersion(given, tickMs) };
    latest.set(given.log, made);
  }
  return withWhatIf(spec, made.slow);
}
