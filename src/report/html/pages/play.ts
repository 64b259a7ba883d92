import type { PlayResult } from "../../../study/play.js";
import { MetricFormat, percent } from "../../numbers.js";
import { describePlay, metricCells, totalCells } from "../../text/play.js";
import { runLengthSection } from "../figures/run-lengths.js";
import { type Page, table } from "../parts.js";
import { replaySection } from "../replay.js";

export function playPage(result: PlayResult): Page {
  const { policy, schedule, metrics, definitions, skippedShare, plan } = result;
  const names = Object.keys(metrics);
  const name = names.find((each) => each === plan.options.metric) ?? names[0];
  const score = new MetricFormat(definitions[name], [metrics[name]]).score(metrics[name]);
  return {
    findings: [
      `On ${schedule}, with ${percent(skippedShare)} of ticks skipped, ${policy} scores ${score} in ${name}.`,
    ],
    facts: `${describePlay(result)}\nOne policy on one schedule gives no remedy: tickgap split does.`,
    sections: [
      {
        title: "Figures",
        parts: [
          table(metricCells(result), { caption: "Metrics", headRows: 0 }),
          table(totalCells(result), { caption: "Totals", headRows: 0 }),
        ],
      },
      replaySection(result.exhibits?.replay),
      runLengthSection(result.exhibits),
    ],
  };
}
