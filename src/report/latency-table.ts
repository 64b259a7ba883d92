import type { LatencyFigures } from "../schedules/log-summary.js";
import { milliseconds } from "./numbers.js";
import { type Block, table } from "./view.js";

export function latencyTable(log: LatencyFigures, caption: string): Block {
  const figures = {
    min: log.minMs,
    median: log.medianMs,
    mean: log.meanMs,
    p90: log.p90Ms,
    p95: log.p95Ms,
    p99: log.p99Ms,
    max: log.maxMs,
  };
  return table([Object.keys(figures), Object.values(figures).map(milliseconds)], { caption, textColumns: 0 });
}
