import { CAUSES } from "../../conveyor/tally.js";
import type { Interval } from "../../stats/interval.js";
import type { ConveyorCell } from "../../study/conveyor/cells.js";
import type { ConveyorResult } from "../../study/conveyor.js";
import {
  CAUSE_NAMES,
  costFormatOf,
  describeDelay,
  describeLine,
  describePerception,
  describeRun,
  describeSplits,
  describeTolerances,
} from "../findings/conveyor.js";
import { describeUnseen, nameRemedy, saysEnough } from "../findings/remedy.js";
import { fixed, percent } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";

/** A row's first two columns. A policy is named on its first row alone. */
function rowHead(cells: readonly ConveyorCell[], index: number): string[] {
  const { policy } = cells[index];
  return [cells[index - 1]?.policy === policy ? "" : policy, describeDelay(cells[index])];
}

/** Two header rows, and then one row for each cell. */
export function cellRows(result: ConveyorResult): string[][] {
  const { cells } = result;
  const format = costFormatOf(result);
  const causes = CAUSES.filter((cause) => cells.some((cell) => cell.causes[cause] > 0));
  const rows = cells.map((cell, index) => [
    ...rowHead(cells, index),
    percent(cell.lateShare),
    percent(cell.escapeShare),
    fixed(cell.partsPerMinute, 1),
    format.plain(cell.costPerPart),
    ...causes.map((cause) => fixed(cell.causes[cause], format.decimals)),
  ]);
  return [
    ["", "", "Late", "Defects", "Parts a", "Cost", ...causes.slice(0, 1).map(() => "of which")],
    [
      "Policy",
      "Delay",
      "answers",
      "escaped",
      "minute",
      "per part",
      ...causes.map((cause) => CAUSE_NAMES[cause]),
    ],
    ...rows,
  ];
}

/** Two header rows, and then one row for each cell but the teacher's. Empty when there is no other. */
export function splitTableRows(result: ConveyorResult): string[][] {
  const format = costFormatOf(result);
  const estimate = (interval?: Interval | null): string =>
    format.plain(interval && { ...interval, low: null });
  const cells = result.cells.filter(({ quality }) => quality);
  if (cells.length === 0) return [];
  const rows = cells.map(({ policy, schedule, time, quality, interaction }, index) => {
    const split = result.splits.find((other) => other.schedule === schedule)?.policies[policy];
    return [
      ...rowHead(cells, index),
      format.plain(time),
      format.plain(quality),
      estimate(split?.input),
      format.plain(interaction),
      estimate(split?.speedGain),
      estimate(split?.speedUpLeaves),
      split ? nameRemedy(split) : "–",
    ];
  });
  return [
    ["", "", "", "", "of which", "", "Speed-up", "and"],
    ["Policy", "Delay", "Time", "Quality", "perception", "Interaction", "gains", "leaves", "Remedy"],
    ...rows,
  ];
}

export function renderConveyor(result: ConveyorResult): string {
  const splits = splitTableRows(result);
  return blocks(
    `conveyor, ${describeLine(result)}\n${describeRun(result)}`,
    table(cellRows(result)),
    splits.length > 0 && `${paragraph(describeSplits(result))}\n${table(splits)}`,
    [...describePerception(result), ...describeTolerances(result)].map(paragraph).join("\n"),
    result.splits.some(({ policies }) => Object.values(policies).some(saysEnough)) && describeUnseen(result),
  );
}
