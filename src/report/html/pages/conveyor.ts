import { CAUSES } from "../../../conveyor/tally.js";
import type { Interval } from "../../../stats/interval.js";
import { groupBy } from "../../../stats/rows.js";
import type { ConveyorCell } from "../../../study/conveyor/cells.js";
import type { ConveyorResult } from "../../../study/conveyor.js";
import { featuredSplit } from "../../../study/experiment/exhibits.js";
import {
  CAUSE_NAMES,
  costFormatOf,
  describeDelay,
  describeLine,
  describeRun,
  describeSplits,
  describeTolerances,
} from "../../findings/conveyor.js";
import { describeFinding } from "../../findings/split.js";
import { milliseconds } from "../../numbers.js";
import { cellRows, splitTableRows } from "../../text/conveyor.js";
import { waterfall } from "../figures/split.js";
import { type Figure, type Page, paragraph, table } from "../parts.js";
import { lineChart, type Point } from "../plots/lines.js";
import { seriesColour } from "../plots/palette.js";
import { rowChart } from "../plots/rows.js";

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
): Figure | false {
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
      drawing: lineChart({ series, xAxis: "added delay (ms)", yAxis, xRules }),
    }
  );
}

/** Each policy at its shortest delay and its longest. */
function causes(result: ConveyorResult): Figure | false {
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
      drawing: rowChart({ rows, keys, axis: "cost per part" }),
    }
  );
}

/** Delays within this share of the deadline get a plot of their own. */
const NEAR_DEADLINE = 0.2;

export function conveyorPage(result: ConveyorResult): Page {
  const { cells, deadlineMs } = result;
  // The first policy under test, where it loses most and at its first delay.
  const label = cells.find(({ quality }) => quality)?.policy ?? "";
  const splits = result.splits
    .filter(({ policies }) => Object.hasOwn(policies, label))
    .map((split) => ({ ...split, policies: { [label]: split.policies[label] } }));
  const analysis = { ...result, metric: "cost", splits, matchups: [] };
  const shown = splits.length > 0 ? [...new Set([featuredSplit(splits), splits[0]])] : [];
  const near = cells.filter((cell) => Math.abs(delayOf(cell) / deadlineMs - 1) <= NEAR_DEADLINE);
  const costOf = (cell: ConveyorCell): Interval => cell.costPerPart;
  const isRunning = result.belt === "running";
  return {
    findings: [
      ...shown.map((split) => describeFinding(label, split, analysis)),
      ...describeTolerances(result),
    ],
    facts: `${describeLine(result)}\n${describeRun(result)}`,
    sections: [
      {
        title: isRunning ? "The cliff" : "Cost and pace",
        parts: [
          againstDelay(result, ["cliff", "Cost against delay", "cost per part"], costOf),
          isRunning &&
            near.length < cells.length &&
            againstDelay(
              { ...result, cells: near },
              ["edge", "Cost near the deadline", "cost per part"],
              costOf,
            ),
          isRunning
            ? againstDelay(result, ["late", "Answers that miss the deadline", "late (%)"], (cell) => ({
                estimate: 100 * cell.lateShare,
              }))
            : againstDelay(
                result,
                ["pace", "What waiting does to the line's pace", "parts a minute"],
                (cell) => ({ estimate: cell.partsPerMinute }),
              ),
        ],
      },
      {
        title: "Where the loss comes from",
        parts: [...shown.map((split) => waterfall(split, analysis)), causes(result)],
      },
      {
        title: "All figures",
        parts: [
          table(cellRows(result), { headRows: 2, textColumns: 2 }),
          shown.length > 0 && paragraph(describeSplits(result)),
          table(splitTableRows(result), { headRows: 2, textColumns: 2 }),
        ],
      },
    ],
  };
}
