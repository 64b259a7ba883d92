import type { PlayResult } from "../../study/play.js";
import { describeSample, describeTiming } from "../findings.js";
import { grouped, MetricFormat, percent } from "../numbers.js";
import { blocks, table } from "./layout.js";

export function renderPlay(result: PlayResult): string {
  const { scene, policy, schedule, metrics, definitions, totals } = result;
  const scores = Object.entries(metrics).map(([name, score]) => [
    name,
    new MetricFormat(definitions[name], [score]).score(score),
  ]);
  const counts = Object.entries(totals).map(([name, total]) => [name, grouped(total)]);
  return blocks(
    `${scene}: ${policy} on ${schedule}, ${describeSample(result)}\n${describeTiming(result.timing)}`,
    `Metrics\n${table(scores, 2)}`,
    `Totals\n${table([...counts, ["ticks skipped", percent(result.skippedShare)]])}`,
  );
}
