import { axisLabel, type ChartRow, TIME } from "../../report/charts.js";
import {
  describeSample,
  describeTiming,
  formatInterval,
  MetricFormat,
  percent,
} from "../../report/numbers.js";
import { type Cells, type Finding, present, table, type View } from "../../report/view.js";
import type { Interval } from "../../stats/interval.js";
import type { BiasResult, RunBias } from "./bias.js";

function formatOf({ definition, noWaiting, independent }: BiasResult): MetricFormat {
  return new MetricFormat(definition, [noWaiting.score, independent.score]);
}

function runCells(result: BiasResult): Cells {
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

function positionCells(result: BiasResult): Cells {
  const { metric, noWaiting, positions } = result;
  const format = formatOf(result);
  return [
    ["", metric, "loss"],
    [noWaiting.schedule, format.score(noWaiting.score), ""],
    ...positions.map(({ schedule, score, loss }) => [schedule, format.score(score), format.difference(loss)]),
  ];
}

function describeKappa(result: BiasResult): string {
  const { decimals, differenceUnit } = formatOf(result);
  const slope = formatInterval(result.kappa, decimals + 1, differenceUnit);
  return `κ: among independent schedules, each further point of skipped ticks loses ${slope}.`;
}

/** Whether the whole interval lies beyond what the difference in shares explains. */
function misleads({ bias: { low, high }, kappaBound }: RunBias): boolean {
  return low !== null && high !== null && kappaBound !== null && Math.max(low, -high) > kappaBound;
}

function describeBias(result: BiasResult): Finding {
  const sizeOf = ({ bias }: RunBias): number => Math.abs(bias.estimate ?? 0);
  const [worst] = result.runs.filter(misleads).sort((one, other) => sizeOf(other) - sizeOf(one));
  return present(
    worst
      ? "Comparing policies at the same share of skipped ticks misleads here, unless the skips also come in equally long runs."
      : "On these seeds, the length of the runs of skipped ticks adds no significant bias.",
    worst &&
      `With the teacher on ${worst.schedule} and the policy on independent skips, quality would come out ` +
        `${formatOf(result).amount(sizeOf(worst))} too ${(worst.bias.estimate ?? 0) > 0 ? "large" : "small"}.`,
    "The intervals of bias, and those of loss, hold for all their rows at once.",
  );
}

export function biasView(result: BiasResult): View {
  const { scene, independent, metric } = result;
  const format = formatOf(result);
  const rowOf = (label: string, interval: Interval): ChartRow => ({
    label,
    interval,
    colour: TIME,
    note: format.plain(interval),
  });
  const runs = result.runs.map(({ schedule, bias, kappaBound }) => ({
    ...rowOf(schedule, bias),
    marks: kappaBound === null ? [] : [-kappaBound, kappaBound],
  }));
  return {
    facts: [`${scene}: the teacher, ${describeSample(result)}`, describeTiming(result.timing)],
    schedules: [independent.schedule],
    summary: [
      table(runCells(result), { caption: "The same skipped share, in runs of different mean lengths" }),
    ],
    terms: [
      [
        "bias",
        "the error in a split whose teacher and policy skip the same share of ticks, but in runs of other lengths.",
      ],
      ["κ allows", "as much bias as the small difference in shares explains."],
    ],
    next: {
      words: "Next, play teacher and policy on the same schedule",
      command: "tickgap split --help",
    },
    sections: [
      {
        title: "The length of runs",
        blocks: [
          {
            name: "bias",
            title: `The bias of matching ${independent.schedule} by its share alone`,
            caption: "The vertical strokes enclose all the bias that the difference in shares explains.",
            chart: { rows: runs, axis: axisLabel(`bias in ${metric}`, format.differenceUnit) },
          },
          table(runCells(result), { caption: "The same skipped share, in runs of different mean lengths" }),
        ],
      },
      {
        title: "The place of a skip",
        blocks: [
          {
            name: "positions",
            title: "What a single skip costs",
            chart: {
              rows: result.positions.map(({ schedule, loss }) => rowOf(schedule, loss)),
              axis: axisLabel(`loss in ${metric}`, format.differenceUnit),
            },
          },
          table(positionCells(result), { caption: "One skipped tick, at different places" }),
        ],
      },
    ],
    findings: [describeBias(result), [describeKappa(result)]],
  };
}
