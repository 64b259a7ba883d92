import { BLUE, GREEN, GREY } from "../../report/charts.js";
import { formatInterval } from "../../report/numbers.js";
import type { PlotBlock } from "../../report/view.js";
import type { Interval } from "../../stats/interval.js";
import {
  type ActorDeferral,
  type DeferralAnalysis,
  HEADLINE_STEP,
  nameOf,
} from "../../switch/deferral/analysis.js";

export function deferralCurve(actor: ActorDeferral): PlotBlock {
  const along = (valueAt: (point: ActorDeferral["curve"][number]) => Partial<Interval>) => [
    actor.curve.map((point) => ({ x: 100 * point.rate, ...valueAt(point) })),
  ];
  return {
    name: "deferral",
    title: `Accuracy as more is deferred: ${nameOf(actor)}`,
    caption:
      "The band is the 95% interval of the paired gain over random deferral. Deferring by confidence helps where the whole band is above the grey line.",
    chart: {
      series: [
        {
          label: "least confident first",
          colour: BLUE,
          runs: along(({ byConfidence, random, intervals: { gain } }) => ({
            estimate: byConfidence,
            low: gain.low === null ? null : Math.max(0, random + gain.low),
            high: gain.high === null ? null : Math.min(1, random + gain.high),
          })),
        },
        {
          label: "at random",
          colour: GREY,
          reference: true,
          runs: along(({ random }) => ({ estimate: random })),
        },
        {
          label: "upper bound",
          colour: GREEN,
          reference: true,
          runs: along(({ upperBound }) => ({ estimate: upperBound })),
        },
      ],
      xAxis: "questions deferred (%)",
      yAxis: "accuracy",
      fromZero: false,
    },
  };
}

export function reliability(actor: ActorDeferral): PlotBlock {
  const bins = actor.calibration.map(({ meanConfidence, accuracy }) => ({
    x: meanConfidence,
    estimate: accuracy,
  }));
  const sizes = actor.calibration.map(({ questions }) => questions).join(", ");
  return {
    name: "reliability",
    title: `Accuracy against confidence: ${nameOf(actor)}`,
    caption: `Under the dashed line the actor is overconfident. Questions in each bin, from the left: ${sizes}.`,
    chart: {
      series: [
        { label: "bins of confidence", colour: BLUE, runs: [bins] },
        {
          label: "calibrated",
          colour: GREY,
          reference: true,
          runs: [[0, 1].map((x) => ({ x, estimate: x }))],
        },
      ],
      xAxis: "mean confidence",
      yAxis: "accuracy",
    },
  };
}

export function gains({ actors }: DeferralAnalysis): PlotBlock {
  const rows = actors
    .toSorted((one, other) => (other.auroc ?? 0) - (one.auroc ?? 0))
    .map((actor) => {
      const interval = actor.curve[HEADLINE_STEP].intervals.gain;
      return { label: nameOf(actor), interval, colour: BLUE, note: formatInterval(interval, 3) };
    });
  return {
    name: "actors",
    title: "Each actor's gain, from the highest AUROC down",
    chart: { rows, axis: "gain over random deferral, at 30%" },
  };
}
