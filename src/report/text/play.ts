import type { PlayResult } from "../../study/play.js";
import { describeSample, describeTiming } from "../findings/split.js";
import { grouped, MetricFormat, percent } from "../numbers.js";
import { blocks, table } from "./layout.js";

export function describePlay(result: PlayResult): string {
  const { scene, policy, schedule, timing } = result;
  return `${scene}: ${policy} on ${schedule}, ${describeSample(result)}\n${describeTiming(timing)}`;
}

export function metricCells({ metrics, definitions }: PlayResult): string[][] {
  return Object.entries(metrics).map(([name, score]) => [
    name,
    new MetricFormat(definitions[name], [score]).score(score),
  ]);
}

export function totalCells({ totals, skippedShare }: PlayResult): string[][] {
  const counts = Object.entries(totals).map(([name, total]) => [name, grouped(total)]);
  return [...counts, ["ticks skipped", percent(skippedShare)]];
}

export function renderPlay(result: PlayResult): string {
  return blocks(
    describePlay(result),
    `Metrics\n${table(metricCells(result), 2)}`,
    `Totals\n${table(totalCells(result))}`,
  );
}
