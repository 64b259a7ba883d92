import type { BiasResult } from "../../../study/bias.js";
import { MetricFormat } from "../../numbers.js";
import { biasHeading, describeBias, describeKappa, positionCells, runCells } from "../../text/bias.js";
import { type Page, table } from "../parts.js";
import { TIME } from "../plots/palette.js";
import { rowChart } from "../plots/rows.js";

export function biasPage(result: BiasResult): Page {
  const { definition, noWaiting, independent, metric } = result;
  const format = new MetricFormat(definition, [noWaiting.score, independent.score]);
  const unit = format.differenceUnit && ` (${format.differenceUnit.trim()})`;
  const runs = result.runs.map(({ schedule, bias, kappaBound }) => ({
    label: schedule,
    interval: bias,
    colour: TIME,
    note: format.plain(bias),
    marks: kappaBound === null ? [] : [-kappaBound, kappaBound],
  }));
  const positions = result.positions.map(({ schedule, loss }) => ({
    label: schedule,
    interval: loss,
    colour: TIME,
    note: format.plain(loss),
  }));
  return {
    findings: [describeBias(result), describeKappa(result)],
    facts: biasHeading(result),
    sections: [
      {
        title: "One share, in runs of different lengths",
        parts: [
          runs.length > 0 && {
            name: "bias",
            title: `The bias of matching ${independent.schedule} by its share alone`,
            caption: "The upright strokes enclose all the bias that the difference in shares explains.",
            drawing: rowChart({ rows: runs, axis: `bias in ${metric}${unit}` }),
          },
          table(runCells(result)),
        ],
      },
      {
        title: "One skipped tick, at different places",
        parts: [
          positions.length > 0 && {
            name: "positions",
            title: "What a single skip costs",
            drawing: rowChart({ rows: positions, axis: `loss in ${metric}${unit}` }),
          },
          table(positionCells(result)),
        ],
      },
    ],
  };
}
