import { latencyTable } from "../../report/latency-table.js";
import { describeAge, describeDelays, grouped, milliseconds, percent, plural } from "../../report/numbers.js";
import { type Block, table, type View } from "../../report/view.js";
import type { Distribution } from "../../schedules/description.js";
import type { LogSummary } from "../../schedules/log-summary.js";
import { sum } from "../../stats/moments.js";
import { groupBy } from "../../stats/rows.js";
import { nextRun } from "../next.js";
import type { ScheduleResult } from "./schedule.js";

const MOST_LINES = 10;
const BAR_LENGTH = 40;

function logTable(log: LogSummary): Block {
  const { tool, column, unit, status, samples, successful, order } = log;

  const caption =
    `${plural(samples, "request")}${tool ? ` from ${tool}` : ""} (column ${column}${unit ? `, in ${unit}` : ""}), ` +
    `${grouped(successful)} successful${status.length > 0 ? ` (by ${status.join(" and ")})` : ""}, ${order === "replay" ? "replayed in order" : "resampled"}`;
  return latencyTable(log, caption);
}

/** A line for each length or, where they are many, for each doubling of it. */
function distributionTable(caption: string, distribution: Distribution): Block {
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
  return table(rows, { caption, headRows: 0, textColumns: 3 });
}

function timelineTable({ timeline: { seed, ticks, decisions }, chunks }: ScheduleResult): Block {
  const strip = (marked: readonly number[], mark = "|"): string =>
    Array.from({ length: ticks }, (_, tick) => (marked.includes(tick) ? mark : ".")).join("");
  const rows = [
    ["observes", strip(decisions.map(({ observedAt }) => observedAt))],
    ["acts anew", strip(decisions.map(({ inForceAt }) => inForceAt))],
    ...(chunks ? [["starves", strip(chunks.starvedAt, "x")]] : []),
  ];
  return table(rows, { caption: `The first ${ticks} ticks of seed ${seed}`, headRows: 0, textColumns: 2 });
}

export function scheduleView(result: ScheduleResult): View {
  const { chunks, tickMs } = result;
  const blocks = [
    result.samples !== undefined && logTable(result),
    distributionTable("Gaps from an observation to its answer", result.gaps),
    !chunks && distributionTable("Runs of skipped ticks", result.skippedRuns),
    timelineTable(result),
  ];
  const played = `${result.schedule}${result.client ? ` with ${result.client}` : ""}`;
  return {
    next: nextRun("cure", result.plan, { tick: undefined, policy: "YOUR_POLICY" }),
    findings: [
      [
        chunks
          ? `${played} leaves the queue of ${chunks.length}-action chunks empty on ${percent(chunks.starvedShare)} of ticks of ${milliseconds(tickMs)}; the mean age of an action is ${describeAge(chunks.ageTicks, tickMs)}.`
          : `${played} skips ${percent(result.skippedShare)} of ticks of ${milliseconds(tickMs)}.`,
        ...describeDelays(result),
      ],
    ],
    sections: [{ title: "The schedule", blocks }],
  };
}
