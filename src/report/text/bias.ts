import type { BiasResult, RunBias } from "../../study/bias.js";
import { describeSample, describeTiming } from "../findings/split.js";
import { formatInterval, MetricFormat, percent } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";

function formatOf({ definition, noWaiting, independent }: BiasResult): MetricFormat {
  return new MetricFormat(definition, [noWaiting.score, independent.score]);
}

export function biasHeading(result: BiasResult): string {
  return `${result.scene}: the teacher, ${describeSample(result)}\n${describeTiming(result.timing)}`;
}

export function runCells(result: BiasResult): string[][] {
  const { metric, independent, runs } = result;
  const format = formatOf(result);
  return [
    ["", "skipped", metric, "bias", "κ allows"],
    [independent.schedule, percent(independent.skippedShare), format.score(independent.score), "", ""],
    ...runs.map(({ schedule, skippedShare, score, bias, kappaBound }) => [
      schedule,
      percent(skippedShare),
      format.score(score),
      format.difference(bias),
      kappaBound === null ? "undefined" : format.amount(kappaBound),
    ]),
  ];
}

export function positionCells(result: BiasResult): string[][] {
  const { metric, noWaiting, positions } = result;
  const format = formatOf(result);
  return [
    ["", metric, "loss"],
    [noWaiting.schedule, format.score(noWaiting.score), ""],
    ...positions.map(({ schedule, score, loss }) => [schedule, format.score(score), format.difference(loss)]),
  ];
}

export function describeKappa(result: BiasResult): string {
  const { decimals, differenceUnit } = formatOf(result);
  const slope = formatInterval(result.kappa, decimals + 1, differenceUnit);
  return `κ: among independent schedules, each further point of skipped ticks loses ${slope}.`;
}

/** Whether the whole interval lies beyond what the difference in shares explains. */
function misleads({ bias: { low, high }, kappaBound }: RunBias): boolean {
  return low !== null && high !== null && kappaBound !== null && Math.max(low, -high) > kappaBound;
}

export function describeBias(result: BiasResult): string {
  const sizeOf = ({ bias }: RunBias): number => Math.abs(bias.estimate ?? 0);
  const [worst] = result.runs.filter(misleads).sort((one, other) => sizeOf(other) - sizeOf(one));
  const finding = worst
    ? `Matching only the share misleads here. With the teacher on ${worst.schedule} and the policy on independent skips, ` +
      `quality would come out ${formatOf(result).amount(sizeOf(worst))} too ${(worst.bias.estimate ?? 0) > 0 ? "large" : "small"}.`
    : "On these games no run length has a sure bias beyond what its share explains.";
  return `${finding} The intervals of bias, and those of loss, hold for all their rows at once.`;
}

export function renderBias(result: BiasResult): string {
  return blocks(
    biasHeading(result),
    `One share, in runs of different mean lengths\n${table(runCells(result))}`,
    describeKappa(result),
    `One skipped tick, at different places\n${table(positionCells(result))}`,
    paragraph(describeBias(result)),
  );
}
