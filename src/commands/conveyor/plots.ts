import { CAUSES } from "../../conveyor/tally.js";
import { listOf } from "../../io/quantities.js";
import { INK, ORANGE, type Point, seriesColour } from "../../report/charts.js";
import { milliseconds } from "../../report/numbers.js";
import type { Block, PlotBlock } from "../../report/view.js";
import type { Interval } from "../../stats/interval.js";
import { groupBy } from "../../stats/rows.js";
import type { ConveyorResult } from "./conveyor.js";
import type { ConveyorCell } from "./grid.js";
import { CAUSE_NAMES, costFormatOf, describeDelay } from "./words.js";

const delayOf = ({ delayMs }: ConveyorCell): number => delayMs ?? 0;

const byDelay = (one: ConveyorCell, other: ConveyorCell): number => delayOf(one) - delayOf(other);

/**
 * Without jitter an answer is late or it is not, so the cost is a step. A line between two delays on either side of it
 * would show a slope that is not there.
 */
function joinedRuns(cells: readonly ConveyorCell[], jitterMs: number): ConveyorCell[][] {
  const runs: ConveyorCell[][] = [];
  for (const cell of cells.toSorted(byDelay)) {
    const last = runs.at(-1)?.at(-1);
    if (!last || (cell.lateShare !== last.lateShare && byDelay(cell, last) > jitterMs)) runs.push([]);
    runs[runs.length - 1].push(cell);
  }
  return runs;
}

/** A line for each policy, over the delays that are fixed times. */
function againstDelay(
  { cells, belt, deadlineMs, jitterMs, tolerances }: ConveyorResult,
  [name, title, yAxis]: readonly string[],
  valueAt: (cell: ConveyorCell) => Omit<Point, "x">,
): PlotBlock | false {
  const timed = cells.filter(({ delayMs }) => delayMs !== null);
  const lines = [...groupBy(timed, ({ policy }) => policy)].map(([label, own], index) => ({
    label,
    colour: seriesColour(index),
    runs: joinedRuns(own, jitterMs).map((run) => run.map((cell) => ({ x: delayOf(cell), ...valueAt(cell) }))),
  }));
  // Policies with the same line share it, since one would hide the others.
  const series = [...groupBy(lines, ({ runs }) => JSON.stringify(runs)).values()].map((same) => ({
    ...same[0],
    label: listOf(same.map(({ label }) => label)),
  }));
  const limits = tolerances.flatMap(({ policies, delayMs }, index) =>
    delayMs === null
      ? []
      : {
          at: delayMs,
          label: `limit of ${listOf(policies)}: ${milliseconds(delayMs)}`,
          colour: index === 0 ? INK : ORANGE,
        },
  );
  const xRules =
    belt === "running" ? [...limits, { at: deadlineMs, label: `deadline ${milliseconds(deadlineMs)}` }] : [];
  return (
    timed.length > lines.length && {
      name,
      title,
      caption:
        "Only the marks were played. A limit is the longest delay at which no answer is late, and no line is drawn across a step.",
      chart: { series, dodged: true, xAxis: "added delay (ms)", yAxis, xRules },
    }
  );
}

/** Each policy at its shortest delay and its longest. */
export function causes(result: ConveyorResult): PlotBlock | false {
  const present = CAUSES.filter((cause) => result.cells.some((cell) => cell.causes[cause] > 0));
  const rows = [...groupBy(result.cells, ({ policy }) => policy).values()].flatMap((own) => {
    const timed = own.filter(({ delayMs }) => delayMs !== null).sort(byDelay);
    return own
      .filter((cell) => !timed.slice(1, -1).includes(cell))
      .map((cell) => {
        let total = 0;
        const bars = present.map((cause, index) => {
          const from = total;
          total += cell.causes[cause];
          return { from, to: total, colour: seriesColour(index) };
        });
        return {
          label: `${cell.policy}, ${describeDelay(cell)}`,
          note: costFormatOf(result).plain(cell.costPerPart),
          bars,
        };
      });
  });
  const keys = present.map((cause, index) => ({ label: CAUSE_NAMES[cause], colour: seriesColour(index) }));
  return (
    present.length > 0 && {
      name: "causes",
      title: "What the cost is made of",
      chart: { rows, keys, axis: "cost per part" },
    }
  );
}

/** Delays within this share of the deadline get a plot of their own. */
const NEAR_DEADLINE = 0.2;

export function delayPlots(result: ConveyorResult): Block[] {
  const { cells, deadlineMs, belt } = result;
  const near = cells.filter((cell) => Math.abs(delayOf(cell) / deadlineMs - 1) <= NEAR_DEADLINE);
  const costOf = (cell: ConveyorCell): Interval => cell.costPerPart;
  const cost = againstDelay(result, ["cliff", "Cost against delay", "cost per part"], costOf);
  if (belt === "waiting")
    return [
      cost,
      againstDelay(result, ["pace", "What waiting does to the line's pace", "parts a minute"], (cell) => ({
        estimate: cell.partsPerMinute,
      })),
    ];
  return [
    cost,
    near.length < cells.length &&
      againstDelay({ ...result, cells: near }, ["edge", "Cost near the deadline", "cost per part"], costOf),
    againstDelay(result, ["late", "Answers that miss the deadline", "late (%)"], (cell) => ({
      estimate: 100 * cell.lateShare,
    })),
  ];
}
