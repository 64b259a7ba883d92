import type { LatencySource } from "../emulator/gaps.js";
import { createRandom, randomIndex } from "../engine/random.js";
import { InputError } from "../io/input-error.js";
import { type LatencyLog, readLatencyLog } from "../io/latency/log.js";
import { parseDurationMs, parseNumber, parseWhole } from "../io/quantities.js";
import { memoizedByFile } from "./memo.js";
import { allowSettings, parseScheduleSpec, type ScheduleSpec } from "./schedule-spec.js";

/** The requests of a `latency:` or `fixed:` spec, with its what-if settings applied. */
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

const WHAT_IF_SETTINGS = ["scale", "cap", "timeout"];
const LOG_SETTINGS = [
  "column",
  "unit",
  "status",
  "ok",
  "filter",
  "run",
  "records",
  "after",
  "skip",
  "lost",
  "order",
];
const MAX_SCALE = 1_000_000;
/** With rarer successes, a single decision would wait out thousands of requests. */
const LEAST_SUCCESS_SHARE = 0.001;

const loadLog = memoizedByFile(readLatencyLog);

function logOf({ place, value: path, settings }: ScheduleSpec): LatencyLog {
  if (path === "") throw new InputError(`${place}: name the log, as in latency:run.csv.`);
  const [column, unit, status, ok, filter, run, records, after, skip, lost] = LOG_SETTINGS.map((key) =>
    settings.get(key),
  );
  const empty = ["records", "after"].find((key) => settings.get(key) === "");
  if (empty) throw new InputError(`${place}: ${empty}= needs a value.`);
  return loadLog(path, {
    ...{ column, unit, status, ok, filter, records, after },
    run: run === undefined ? undefined : parseWhole(run, `${place}, run`, 1, 100_000),
    skip: skip === undefined ? undefined : parseWhole(skip, `${place}, skip`, 0, 1_000_000_000),
    lostMs: lost === undefined ? undefined : parseDurationMs(lost, `${place}, lost`),
  });
}

export function scaleOf({ place, settings }: ScheduleSpec): number {
  return parseNumber(settings.get("scale") ?? "1", `${place}, scale`, 0, MAX_SCALE);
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

/** Latencies are scaled, then capped, and one that is still over the time-out fails at the time-out. */
export function requestsOf(spec: ScheduleSpec, otherSettings: readonly string[] = []): Requests {
  const { place, kind, settings } = spec;
  if (kind !== "fixed" && kind !== "latency") {
    throw new InputError(`${place}: expected a latency, such as fixed:60ms or latency:FILE.`);
  }
  allowSettings(spec, [...(kind === "latency" ? LOG_SETTINGS : []), ...WHAT_IF_SETTINGS, ...otherSettings]);
  const scale = scaleOf(spec);
  const [capMs, timeoutMs] = ["cap", "timeout"].map((key) => {
    const text = settings.get(key);
    return text === undefined ? Number.POSITIVE_INFINITY : parseDurationMs(text, `${place}, ${key}`);
  });
  const order = settings.get("order")?.toLowerCase();
  if (order !== undefined && order !== "replay" && order !== "resample") {
    throw new InputError(`${place}: order= is replay or resample, but found "${order}".`);
  }

  const log = kind === "latency" ? logOf(spec) : undefined;
  const latenciesMs = log?.latenciesMs ?? Float64Array.of(parseDurationMs(spec.value, place));
  const servedMs = (index: number): number => Math.min(scale * latenciesMs[index], capMs);
  // The allowance keeps a latency that scales to exactly the time-out in time.
  const failed = (index: number): boolean => log?.failed[index] === 1 || servedMs(index) > timeoutMs + 1e-9;
  const count = latenciesMs.length;
  const successful = log ? countSuccesses(log, `${scale} ${capMs} ${timeoutMs}`, failed) : Number(!failed(0));
  if (successful < LEAST_SUCCESS_SHARE * count) {
    const remedy =
      log && !(log.failed.includes(0) && settings.has("timeout"))
        ? "If the statuses are misread, give status= or ok=."
        : "Raise timeout=.";
    const share =
      successful === 0 ? "every request fails, so no" : "over 99.9% of requests fail, so hardly any";
    throw new InputError(`${place}: ${share} decision would arrive. ${remedy}`);
  }
  return {
    log,
    count,
    successful,
    resampled: order === undefined ? (log?.sorted ?? false) : order === "resample",
    latencyMs: (index) => Math.min(servedMs(index), timeoutMs),
    failed,
  };
}

/** Requests in order from an offset that the seed draws. A failed one brings no answer: its time is added to the next one's. */
export function replayRequests({ count, resampled, latencyMs, failed }: Requests): LatencySource {
  if (count === 1) return () => () => latencyMs(0);
  return (seed) => {
    const random = createRandom(seed, "latency");
    let next = randomIndex(random, count);
    return () => {
      for (let waitedMs = 0; ; ) {
        const index = next;
        next = resampled ? randomIndex(random, count) : (index + 1) % count;
        waitedMs += latencyMs(index);
        if (!failed(index)) return waitedMs;
      }
    };
  };
}

/** The waits that a spec such as `latency:run.csv,scale=0.5` or `fixed:60ms` stands for. */
export function resolveLatency(text: string): LatencySource {
  return replayRequests(requestsOf(parseScheduleSpec(text)));
}
