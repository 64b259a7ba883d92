import type { SweepResult } from "../../study/sweep.js";
import { describeSpeedUp } from "../findings/speed-up.js";
import { describeBudget, formatOf } from "../findings/split.js";
import { percent } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";
import { renderHeading, renderMatchups } from "./split.js";

/** One policy's figures on each schedule, under two header rows. */
export function sweepCells(label: string, result: SweepResult): string[][] {
  const format = formatOf(result);
  const compared = result.baseline !== undefined && result.baseline !== label;
  const rows = result.splits
    .filter(({ policies }) => Object.hasOwn(policies, label))
    .map(({ schedule, skippedShare, time, policies }) => {
      const { scores, quality, speedGain, qualityNoWait, remedy, improvement, verdict } = policies[label];
      const figures = [scores.onSchedule, speedGain, qualityNoWait, quality, time].map((interval) =>
        format.plain(interval),
      );
      const comparison = compared ? [`${format.plain(improvement)} ${verdict ?? ""}`] : [];
      return [schedule, percent(skippedShare), ...figures, remedy ?? "–", ...comparison];
    });
  const words = [
    label,
    "Skipped",
    "Score",
    "Speed-up gains",
    "and leaves",
    "Retraining gains",
    "and leaves",
    "Remedy",
  ];
  const symbols = ["", "", "D", "speedGain", "qualityNoWait", "quality", "time"];
  if (compared) words.push(`Gain over ${result.baseline}`);
  return [words, symbols, ...rows];
}

function renderPolicy(label: string, result: SweepResult): string {
  const format = formatOf(result);
  return blocks(
    table(sweepCells(label, result)),
    paragraph(describeBudget(label, result.budgets[label], format)),
    ...result.budgets[label].speedUps.map((speedUp) => paragraph(describeSpeedUp(label, speedUp, result))),
  );
}

export function renderSweep(result: SweepResult): string {
  const policies = Object.keys(result.budgets).map((label) => renderPolicy(label, result));
  return blocks(renderHeading(result), ...policies, renderMatchups(result));
}
