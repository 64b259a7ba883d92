import { CAUSES } from "../../conveyor/tally.js";
import { type Point, seriesColour } from "../../report/charts.js";
import { milliseconds } from "../../report/numbers.js";
import type { Block, PlotBlock } from "../../report/view.js";
import type { Interval } from "../../stats/interval.js";
import { groupBy } from "../../stats/rows.js";
import type { ConveyorResult } from "./conveyor.js";
import type { ConveyorCell } from "./grid.js";
import { CAUSE_NAMES, costFormatOf, describeDelay } from "./words.js";

const delayOf = ({ delayMs }: ConveyorCell): number => delayMs ?? 0;

const byDelay = (one: ConveyorCell, other: ConveyorCell): number => delayOf(one) - delayOf(other);

/** Where most answers turn late between two delays that are ticks apart, a line would show a slope that is not there. */
function joinedRuns(cells: readonly ConveyorCell[], tickMs: number): ConveyorCell[][] {
  const runs: ConveyorCell[][] = [];
  for (const cell of cells.toSorted(byDelay)) {
    const last = runs.at(-1)?.at(-1);
    if (!last || (cell.lateShare - last.lateShare > 0.5 && byDelay(cell, last) > tickMs)) runs.push([]);
    runs[runs.length - 1].push(cell);
  }
  return runs;
}

/** A line for each policy, over the delays that are fixed times. */
function againstDelay(
  { cells, belt, deadlineMs, line }: ConveyorResult,
  [name, title, yAxis]: readonly string[],
  valueAt: (cell: ConveyorCell) => Omit<Point, "x">,
): PlotBlock | false {
  const timed = cells.filter(({ delayMs }) => delayMs !== null);
  const series = [...groupBy(timed, ({ policy }) => policy)].map(([label, own], index) => ({
    label,
    colour: seriesColour(index),
    runs: joinedRuns(own, line.tickMs).map((run) =>
      run.map((cell) => ({ x: delayOf(cell), ...valueAt(cell) })),
    ),
  }));
  const xRules =
    belt === "running" ? [{ at: deadlineMs, label: `deadline ${milliseconds(deadlineMs)}` }] : [];
  return (
    timed.length > series.length && {
      name,
      title,
      caption: "Only the marks were played.",
      chart: { series, xAxis: "added delay (ms)", yAxis, xRules },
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
