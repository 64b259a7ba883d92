import { quantileSorted } from "../stats/interval.js";
import { mean, sum } from "../stats/moments.js";
import type { LatencyLog } from "./logs/log.js";
import { type LogRequestSettings, type Requests, requestsOf } from "./requests.js";
import { playedRequests } from "./slow-log.js";
import type { ScheduleSpec } from "./spec.js";

export type LatencyFigures = Readonly<
  Record<"minMs" | "medianMs" | "meanMs" | "p90Ms" | "p95Ms" | "p99Ms" | "maxMs", number>
>;

export function latencyFigures(ascendingMs: Float64Array): LatencyFigures {
  const [minMs, medianMs, p90Ms, p95Ms, p99Ms, maxMs] = [0, 0.5, 0.9, 0.95, 0.99, 1].map((share) =>
    quantileSorted(ascendingMs, share),
  );
  return { minMs, medianMs, meanMs: mean(ascendingMs), p90Ms, p95Ms, p99Ms, maxMs };
}

/** A log's figures over all its requests, failed ones included, after any what-if settings. */
export interface LogSummary extends LatencyFigures {
  readonly file: string;
  /** The load tool that the log was recognised as. */
  readonly tool: string | null;
  readonly column: string;
  readonly stages?: LatencyLog["stages"];
  /** Null where each cell states its own. */
  readonly unit: string | null;
  /** The columns that mark failures. */
  readonly status: readonly string[];
  readonly order: "replay" | "resample";
  readonly samples: number;
  readonly successful: number;

  /** What a reader must know about the log. */
  readonly warnings: readonly string[];
}

/** A log shorter than this says little about its slowest 1%. */
const FEW_SAMPLES = 100;
const FEW_IN_TAIL = 10;
/** A tail that adds less than this share to the total wait changes little. */
const SLIGHT_TAIL = 0.05;

/** Warns when a handful of requests hold half of all the time above the median. */
function tailWarning(ascendingMs: Float64Array): string | undefined {
  const samples = ascendingMs.length;
  const medianMs = quantileSorted(ascendingMs, 0.5);
  const excessesMs = ascendingMs
    .subarray(samples >> 1)
    .map((latencyMs) => latencyMs - medianMs)
    .reverse();
  const tailMs = sum(excessesMs);
  let [carriers, carriedMs] = [0, 0];
  while (carriedMs < tailMs / 2) carriedMs += excessesMs[carriers++];
  const advice = "so another run of the same server may give other figures. A longer log would help.";
  if (carriers < FEW_IN_TAIL && tailMs > SLIGHT_TAIL * sum(ascendingMs)) {
    return `its tail rests on few samples: half of the time above the median is in ${carriers} of ${samples} requests, ${advice}`;
  }
  return samples < FEW_SAMPLES ? `it has too few samples (${samples}) to show a tail, ${advice}` : undefined;
}

function orderWarning({ log, resampled }: Requests): string | undefined {
  if (!log?.sorted || !resampled) return undefined;
  return "it is sorted by latency, so it is resampled and not replayed. Any bursts of slow requests are lost.";
}

/** A slow version depends on the tick. Without one, the figures are those of the log as it is given. */
export function summarizeLog(spec: ScheduleSpec<LogRequestSettings>, tickMs?: number): LogSummary {
  const { path } = spec.values.source;
  const requests = tickMs === undefined ? requestsOf(spec) : playedRequests(spec, tickMs);
  const { count, successful, resampled, latencyMs } = requests;
  const log = requests.log as LatencyLog;
  const ascendingMs = log.latenciesMs.map((_, index) => latencyMs(index)).sort();
  const own = [orderWarning(requests), tailWarning(ascendingMs)].flatMap((warning) =>
    warning ? `${path}: ${warning}` : [],
  );
  return {
    file: path,
    tool: log.tool,
    column: log.column,
    ...(log.stages && { stages: log.stages }),
    unit: log.unit,
    status: log.status,
    order: resampled ? "resample" : "replay",
    samples: count,
    successful,
    ...latencyFigures(ascendingMs),
    warnings: [...log.warnings, ...own],
  };
}
