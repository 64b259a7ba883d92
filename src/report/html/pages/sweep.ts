import type { SpeedUp } from "../../../study/sweep/budget.js";
import type { SweepResult } from "../../../study/sweep.js";
import { describeBudget, describeSpeedUp } from "../../findings/budget.js";
import { describeUnseen } from "../../findings/remedy.js";
import { formatOf } from "../../findings/split.js";
import { grouped, millisecondsDown } from "../../numbers.js";
import { sweepCells } from "../../text/sweep.js";
import { components } from "../figures/components.js";
import { lossAxis, marginRule } from "../figures/split.js";
import { type Figure, list, type Page, table } from "../parts.js";
import { lineChart } from "../plots/lines.js";
import { seriesColour, TIME } from "../plots/palette.js";
import { rowChart } from "../plots/rows.js";
import { splitFacts, splitFindings, splitSections } from "./split.js";

function budgetFigure(result: SweepResult): Figure | false {
  const budgets = Object.entries(result.budgets).flatMap(([label, { latencyMs, scan }], index) =>
    latencyMs === null ? [] : [{ label, latencyMs, scan, colour: seriesColour(index) }],
  );
  const latencies = [...new Set(budgets.map(({ latencyMs }) => latencyMs))];
  const noWaiting = [0, result.timing.tickMs].map((x) => ({ x, estimate: 0 }));
  return (
    budgets.length > 0 && {
      name: "budget",
      title: "What a fixed latency costs",
      caption:
        "Any latency up to one tick is no waiting, and the cost then moves in whole ticks. The scan " +
        "stops when the whole 95% interval is past the margin. Upright dashes mark how far each " +
        "policy is surely safe.",
      drawing: lineChart({
        series: budgets.map(({ label, latencyMs, scan, colour }) => ({
          label: `${label}: safe up to ${millisecondsDown(latencyMs)}`,
          colour,
          stepped: true,
          runs: [[...noWaiting, ...scan.map((step) => ({ x: step.latencyMs, ...step.speedGain }))]],
        })),
        xAxis: "latency (ms)",
        yAxis: `speedGain: ${lossAxis(result)}`,
        xRules: latencies.map((at) => ({ at, label: latencies.length === 1 ? "safe" : undefined })),
        yRules: marginRule(result),
      }),
    }
  );
}

function speedUpFigure(label: string, { schedule, scan }: SpeedUp, result: SweepResult): Figure | false {
  const rows = scan.map(({ speedUp, speedGain }) => ({
    label: speedUp === 1 ? "as it is" : `${grouped(speedUp)} times as fast`,
    interval: speedGain,
    colour: TIME,
    note: formatOf(result).plain(speedGain),
  }));
  return (
    rows.length > 1 && {
      name: "speed-up",
      title: `What waiting would cost ${label} with a faster ${schedule}`,
      drawing: rowChart({ rows, axis: lossAxis(result), rules: marginRule(result) }),
    }
  );
}

export function sweepPage(result: SweepResult): Page {
  const budgets = Object.entries(result.budgets);
  const sentences = budgets.flatMap(([label, budget]) => [
    describeBudget(label, budget, result),
    ...budget.speedUps.map((speedUp) => describeSpeedUp(label, speedUp, result)),
  ]);
  return {
    findings: splitFindings(result),
    facts: splitFacts(result),
    sections: [
      {
        title: "Across schedules",
        parts: [
          components(result),
          ...budgets.map(([label]) => table(sweepCells(label, result), { headRows: 2 })),
        ],
      },
      {
        title: "The latency budget",
        parts: [
          list([
            ...sentences,
            ...(budgets.some(([, { ticks }]) => (ticks ?? 0) > 1) ? [describeUnseen(result)] : []),
          ]),
          budgetFigure(result),
          ...budgets.flatMap(([label, { speedUps }]) =>
            speedUps.map((each) => speedUpFigure(label, each, result)),
          ),
        ],
      },
      ...splitSections(result),
    ],
  };
}
