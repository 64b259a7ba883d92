import type { SweepResult } from "../../study/sweep.js";
import { describeBudget, describeSpeedUp } from "../findings/budget.js";
import { describeUnseen, nameRemedy, saysEnough } from "../findings/remedy.js";
import { formatOf } from "../findings/split.js";
import { percent } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";
import { renderHeading, renderMatchups } from "./split.js";

/** One policy's figures on each schedule, under two header rows. */
export function sweepCells(label: string, result: SweepResult): string[][] {
  const format = formatOf(result);
  const compared = result.baseline !== undefined && result.baseline !== label;
  const rows = result.splits
    .filter(({ policies }) => Object.hasOwn(policies, label))
    .map(({ schedule, skippedShare, policies }) => {
      const { scores, quality, speedGain, speedUpLeaves, retrainLeaves, improvement, verdict } =
        policies[label];
      const figures = [scores.onSchedule, speedGain, speedUpLeaves, quality, retrainLeaves].map((interval) =>
        format.plain(interval),
      );
      const comparison = compared ? [`${format.plain(improvement)} ${verdict ?? ""}`] : [];
      return [schedule, percent(skippedShare), ...figures, nameRemedy(policies[label]), ...comparison];
    });
  const words = [
    label,
    "Skipped",
    "Score",
    "Answering within",
    "and leaves",
    "Matching the",
    "and leaves",
    "Remedy",
  ];
  const symbols = ["", "", "", "a tick gains", "", "teacher gains", ""];
  if (compared) words.push(`Gain over ${result.baseline}`);
  return [words, symbols, ...rows];
}

function renderPolicy(label: string, result: SweepResult): string {
  return blocks(
    table(sweepCells(label, result)),
    paragraph(describeBudget(label, result.budgets[label], result)),
    ...result.budgets[label].speedUps.map((speedUp) => paragraph(describeSpeedUp(label, speedUp, result))),
  );
}

export function renderSweep(result: SweepResult): string {
  const policies = Object.keys(result.budgets).map((label) => renderPolicy(label, result));
  const isAnySafe =
    result.splits.some(({ policies }) => Object.values(policies).some(saysEnough)) ||
    Object.values(result.budgets).some(({ ticks }) => (ticks ?? 0) > 1);
  return blocks(
    renderHeading(result),
    ...policies,
    renderMatchups(result),
    isAnySafe && describeUnseen(result),
  );
}
