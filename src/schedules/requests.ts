// The requests of a `latency:` or `fixed:` schedule.

import { type GapSource, gapTicks, type LatencySource } from "../emulator/gaps.js";
import { createRandom, randomIndex } from "../engine/random.js";
import { InputError } from "../io/input-error.js";
import { memoizedByFile } from "../io/memo.js";
import { parseDurationMs, parseNumber, parseWhole } from "../io/quantities.js";
import { type LatencyLog, type LogSettings, readLatencyLog } from "./logs/log.js";
import { placeOf, type ScheduleSpec, settingOf, type Written } from "./spec.js";

/** Where the latencies come from, and what if they were others. */
export interface RequestSettings {
  /** A fixed latency in milliseconds, or a log. */
  readonly source: number | LogRequestSettings["source"];
  readonly scale: number;
  readonly capMs?: number;
  readonly timeoutMs?: number;
  readonly padMs?: number;
  readonly order?: "replay" | "resample";
  readonly inflight: number;
  /** Set where an answer may come back before an earlier one. */
  readonly overtakes?: boolean;
  /** Set where a slow version of the log stands in for it. */
  readonly isSlow?: boolean;
}

export interface LogRequestSettings extends RequestSettings {
  readonly source: LogSettings & { readonly path: string };
}

/** With the what-if settings applied. */
export interface Requests {
  /** Absent for a fixed latency. */
  readonly log?: LatencyLog;
  readonly count: number;
  readonly successful: number;
  /** Drawn independently, and not replayed in order. */
  readonly resampled: boolean;
  /** How long a request keeps its caller waiting. */
  latencyMs(index: number): number;
  failed(index: number): boolean;
}

export const WHAT_IF_SETTINGS = ["scale", "cap", "timeout", "pad", "inflight", "overtake"];
const TEXT_SETTINGS = ["column", "unit", "status", "ok", "filter", "records", "after"];
export const LOG_SETTINGS = [...TEXT_SETTINGS, "run", "skip", "lost", "above", "order", "slow"];
export const MAX_INFLIGHT = 1000;
const MAX_SCALE = 1_000_000;
/** With rarer successes, a single decision would wait out thousands of requests. */
const LEAST_SUCCESS_SHARE = 0.001;

const loadLog = memoizedByFile(readLatencyLog);

function readLogSettings(written: Written): RequestSettings["source"] {
  const { place, value: path, settings } = written;
  if (path === "") throw new InputError("name the log, as in latency:run.csv.", place);
  const empty = ["records", "after"].find((key) => settings.get(key) === "");
  if (empty) throw new InputError(`${empty}= needs a value.`, place);
  return {
    path,
    ...Object.fromEntries(TEXT_SETTINGS.map((key) => [key, settings.get(key)])),
    run: settingOf(written, "run", (text, at) => parseWhole(text, at, 1, 100_000)),
    skip: settingOf(written, "skip", (text, at) => parseWhole(text, at, 0, 1_000_000_000)),
    aboveMs: settingOf(written, "above", parseDurationMs),
    lostMs: settingOf(written, "lost", parseDurationMs),
  };
}

export function readRequestSettings(written: Written, isLog: boolean): RequestSettings {
  const order = written.settings.get("order")?.toLowerCase();
  if (order !== undefined && order !== "replay" && order !== "resample")
    throw new InputError(`order= is replay or resample, but found "${order}".`, written.place);
  const isOn = (key: string): true | undefined =>
    settingOf(written, key, (text, at) => parseWhole(text, at, 0, 1)) === 1 || undefined;
  return {
    source: isLog ? readLogSettings(written) : parseDurationMs(written.value, written.place),
    scale: settingOf(written, "scale", (text, at) => parseNumber(text, at, 0, MAX_SCALE)) ?? 1,
    capMs: settingOf(written, "cap", parseDurationMs),
    timeoutMs: settingOf(written, "timeout", parseDurationMs),
    padMs: settingOf(written, "pad", parseDurationMs),
    order,
    inflight: settingOf(written, "inflight", (text, at) => parseWhole(text, at, 1, MAX_INFLIGHT)) ?? 1,
    overtakes: isOn("overtake"),
    isSlow: isOn("slow"),
  };
}

/** Counting a large log for every job would cost more than playing it. */
const successCounts = new WeakMap<LatencyLog, Map<string, number>>();

function countSuccesses(log: LatencyLog, whatIf: string, failed: Requests["failed"]): number {
  const counts = successCounts.get(log) ?? new Map<string, number>();
  const count =
    counts.get(whatIf) ?? log.failed.reduce((total, _, index) => total + (failed(index) ? 0 : 1), 0);
  successCounts.set(log, counts.set(whatIf, count));
  return count;
}

/**
 * The requests of these latencies. Each is scaled and then capped. One that is still over the time-out fails at the
 * time-out, and one that succeeds is padded.
 */
export function withWhatIf(
  { text, values }: ScheduleSpec<RequestSettings>,
  log: LatencyLog | undefined,
): Requests {
  const {
    source,
    scale,
    order,
    capMs = Number.POSITIVE_INFINITY,
    timeoutMs = Number.POSITIVE_INFINITY,
    padMs = 0,
  } = values;
  const latenciesMs = log?.latenciesMs ?? Float64Array.of(source as number);
  const servedMs = (index: number): number => Math.min(scale * latenciesMs[index], capMs);
  // The allowance keeps a latency that scales to exactly the time-out in time.
  const failed = (index: number): boolean => log?.failed[index] === 1 || servedMs(index) > timeoutMs + 1e-9;
  const count = latenciesMs.length;
  const successful = log ? countSuccesses(log, `${scale} ${capMs} ${timeoutMs}`, failed) : Number(!failed(0));
  if (successful < LEAST_SUCCESS_SHARE * count) {
    const isMisread = log && !(log.failed.includes(0) && values.timeoutMs !== undefined);
    const remedy = isMisread ? "If the statuses are misread, give status= or ok=." : "Raise timeout=.";
    const share =
      successful === 0 ? "every request fails, so no" : "over 99.9% of requests fail, so hardly any";
    throw new InputError(`${share} decision would arrive. ${remedy}`, placeOf(text));
  }
  return {
    log,
    count,
    successful,
    resampled: order === undefined ? (log?.sorted ?? false) : order === "resample",
    latencyMs: (index) => Math.max(Math.min(servedMs(index), timeoutMs), failed(index) ? 0 : padMs),
    failed,
  };
}

/** The requests of a fixed latency, or of a log as it is given. */
export function requestsOf(spec: ScheduleSpec<RequestSettings>): Requests {
  const { source } = spec.values;
  return withWhatIf(spec, typeof source === "number" ? undefined : loadLog(source.path, source));
}

/** The indices of an episode's requests: in order from an offset that the seed draws, or else all drawn. */
function indicesFor({ count, resampled }: Requests, seed: number): () => number {
  if (count === 1) return () => 0;
  const random = createRandom(seed, "latency");
  let next = randomIndex(random, count);
  return () => {
    const index = next;
    next = resampled ? randomIndex(random, count) : (index + 1) % count;
    return index;
  };
}

export function requestGaps(requests: Requests, tickMs: number): GapSource {
  const { latencyMs, failed } = requests;
  return (seed) => {
    const nextIndex = indicesFor(requests, seed);
    return () => {
      const index = nextIndex();
      return (failed(index) ? -1 : 1) * gapTicks(latencyMs(index), tickMs);
    };
  };
}

/** The time to each answer for a caller that repeats a failed request as it was, as the conveyor does for a part. */
export function retriedLatencies(requests: Requests): LatencySource {
  const { latencyMs, failed } = requests;
  return (seed) => {
    const nextIndex = indicesFor(requests, seed);
    return () => {
      for (let waitedMs = 0; ; ) {
        const index = nextIndex();
        waitedMs += latencyMs(index);
        if (!failed(index)) return waitedMs;
      }
    };
  };
}

/** The gap that all the requests have, if there is just one and none of them fails. */
export function commonGap({ count, successful, latencyMs }: Requests, tickMs: number): number | undefined {
  if (successful < count) return undefined;
  const gap = gapTicks(latencyMs(0), tickMs);
  for (let index = 1; index < count; index++)
    if (gapTicks(latencyMs(index), tickMs) !== gap) return undefined;
  return gap;
}
