// The sections that a result's report data fills.

import type { ReportData } from "../experiment/report-data.js";
import { type ChartRow, RAMP } from "./charts.js";
import { fixed, percent, plural } from "./numbers.js";
import type { Section } from "./view.js";

/** The longest run in each class. */
const CLASSES = [1, 2, 4, 8, 16, Number.POSITIVE_INFINITY];

/** Each schedule's skipped share, cut up by the length of the runs that the skipped ticks come in. */
function runLengthSection(reportData?: ReportData): Section {
  const used = new Set<number>();
  const rows = (reportData?.schedules ?? []).map(({ schedule, skippedShare, skippedRuns }): ChartRow => {
    const ticksUpTo = (longest: number): number =>
      skippedRuns.reduce((total, { ticks, share }) => total + (ticks <= longest ? ticks * share : 0), 0);
    const meanRun = ticksUpTo(Number.POSITIVE_INFINITY);
    const bars = CLASSES.flatMap((longest, index) => {
      const [from, to] = [CLASSES[index - 1] ?? 0, longest].map(
        (end) => (100 * skippedShare * ticksUpTo(end)) / meanRun,
      );
      if (!(to > from)) return [];
      used.add(index);
      return [{ from, to, colour: RAMP[index] }];
    });
    return {
      label: schedule,
      bars,
      note: `${percent(skippedShare)}${meanRun > 0 ? `, mean run ${fixed(meanRun, 1)}` : ""}`,
    };
  });
  const keys = [...used].sort().map((index) => {
    const [shortest, longest] = [(CLASSES[index - 1] ?? 0) + 1, CLASSES[index]];
    const lengths = Number.isFinite(longest)
      ? `${shortest < longest ? `${shortest}–` : ""}${plural(longest, "tick")}`
      : `${shortest} or more`;
    return { label: lengths, colour: RAMP[index] };
  });
  return {
    title: rows.length > 1 ? "The schedules" : "The schedule",
    blocks: [
      used.size > 0 && {
        name: "run-lengths",
        title: "Skipped ticks, by the length of their run",
        caption:
          "A tick is skipped when the policy is still computing, and so does not observe it. Two schedules that skip the same share can cost differently, since one " +
          "long run is not the same as many short ones.",
        chart: { rows, keys, axis: "share of all ticks (%)" },
      },
    ],
  };
}

export function episodeSections(reportData?: ReportData): Section[] {
  const replay = reportData?.replay;
  return [
    {
      title: "One episode, tick by tick",
      blocks: [replay && "tracks" in replay && { replay }],
      details: () => [replay && "fault" in replay && `There is no replay. ${replay.fault}`],
    },
    runLengthSection(reportData),
  ];
}
