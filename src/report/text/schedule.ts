import type { LogSummary } from "../../catalog/latency-summary.js";
import type { Distribution } from "../../catalog/schedule-description.js";
import { sum } from "../../stats/moments.js";
import { groupBy } from "../../stats/rows.js";
import type { ScheduleResult } from "../../study/schedule.js";
import { grouped, milliseconds, percent, plural } from "../numbers.js";
import { blocks, table } from "./layout.js";

const MOST_LINES = 10;
const BAR_LENGTH = 40;

function renderLog(log: LogSummary): string {
  const { tool, column, unit, status, samples, successful, order } = log;
  const figures = {
    min: log.minMs,
    median: log.medianMs,
    mean: log.meanMs,
    p90: log.p90Ms,
    p95: log.p95Ms,
    p99: log.p99Ms,
    max: log.maxMs,
  };
  return (
    `${plural(samples, "request")}${tool ? ` from ${tool}` : ""} (column ${column}${unit ? `, in ${unit}` : ""}), ` +
    `${grouped(successful)} successful${status.length > 0 ? ` (by ${status.join(" and ")})` : ""}, ${order === "replay" ? "replayed in order" : "resampled"}\n` +
    table([Object.keys(figures), Object.values(figures).map(milliseconds)], 0)
  );
}

/** A line for each length or, where they are many, for each doubling of it. */
function renderDistribution(title: string, distribution: Distribution): string {
  const isShort = distribution.length <= MOST_LINES;
  const bins = groupBy(distribution, ({ ticks }) => (isShort ? ticks : Math.ceil(Math.log2(ticks))));
  const rows = [...bins.values()].map((bin) => {
    const [shortest, longest] = [bin[0].ticks, bin[bin.length - 1].ticks];
    const share = sum(bin.map((length) => length.share));
    return [
      `${shortest === longest ? "" : `${grouped(shortest)}–`}${plural(longest, "tick")}`,
      (share < 0.0005 ? "<0.1%" : percent(share)).padStart(6),
      "█".repeat(Math.round(BAR_LENGTH * share)),
    ];
  });
  return rows.length > 0 ? `${title}\n${table(rows, 3)}` : "";
}

function renderTimeline({ seed, ticks, decisions }: ScheduleResult["timeline"]): string {
  const strip = (marked: readonly number[]): string =>
    Array.from({ length: ticks }, (_, tick) => (marked.includes(tick) ? "|" : ".")).join("");
  const rows = [
    ["observes", strip(decisions.map(({ observedAt }) => observedAt))],
    ["acts anew", strip(decisions.map(({ inForceAt }) => inForceAt))],
  ];
  return `The first ${ticks} ticks of seed ${seed}\n${table(rows, 2)}`;
}

export function renderSchedule(result: ScheduleResult): string {
  const { schedule, tickMs, skippedShare } = result;
  return blocks(
    `${schedule} skips ${percent(skippedShare)} of ticks of ${milliseconds(tickMs)}`,
    result.samples !== undefined && renderLog(result),
    renderDistribution("Gaps from an observation to its answer", result.gaps),
    renderDistribution("Runs of skipped ticks", result.skippedRuns),
    renderTimeline(result.timeline),
  );
}
