import type { Interval } from "../../../stats/interval.js";
import {
  type ActorDeferral,
  type DeferralAnalysis,
  HEADLINE_STEP,
  nameOf,
} from "../../../switch/deferral/analysis.js";
import {
  describeAnswers,
  describeCorrelation,
  describeDeferral,
  describeHeldOut,
} from "../../findings/deferral.js";
import { formatInterval } from "../../numbers.js";
import { actorCells, categoryCells, curveCells, figureCells } from "../../text/deferral.js";
import { type Figure, type Page, paragraph, table } from "../parts.js";
import { lineChart } from "../plots/lines.js";
import { BLUE, GREEN, GREY } from "../plots/palette.js";
import { rowChart } from "../plots/rows.js";

function deferralCurve(actor: ActorDeferral): Figure {
  const along = (valueAt: (point: ActorDeferral["curve"][number]) => Partial<Interval>) => [
    actor.curve.map((point) => ({ x: 100 * point.rate, ...valueAt(point) })),
  ];
  return {
    name: "deferral",
    title: `Accuracy as more is deferred: ${nameOf(actor)}`,
    caption: "Confidence is worth something where its curve, with 95% intervals, lies above random deferral.",
    drawing: lineChart({
      series: [
        {
          label: "least confident first",
          colour: BLUE,
          runs: along(({ intervals }) => intervals.byConfidence),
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
    }),
  };
}

function reliability(actor: ActorDeferral): Figure {
  const bins = actor.calibration.map(({ meanConfidence, accuracy }) => ({
    x: meanConfidence,
    estimate: accuracy,
  }));
  const sizes = actor.calibration.map(({ questions }) => questions).join(", ");
  return {
    name: "reliability",
    title: `Accuracy against confidence: ${nameOf(actor)}`,
    caption: `Under the dashed line it is overconfident. Questions in each bin, from the left: ${sizes}.`,
    drawing: lineChart({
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
    }),
  };
}

function gains({ actors }: DeferralAnalysis): Figure {
  const rows = actors
    .toSorted((one, other) => (other.auroc ?? 0) - (one.auroc ?? 0))
    .map((actor) => {
      const interval = actor.curve[HEADLINE_STEP].intervals.gain;
      return { label: nameOf(actor), interval, colour: BLUE, note: formatInterval(interval, 3) };
    });
  return {
    name: "actors",
    title: "Each actor's gain, from the highest AUROC down",
    drawing: rowChart({ rows, axis: "gain over random deferral, at 30%" }),
  };
}

export function deferralPage(result: DeferralAnalysis): Page {
  const { actors, heldOut, rankCorrelation } = result;
  const [first] = actors;
  return {
    findings: [describeDeferral(first), ...heldOut.map(describeHeldOut)],
    facts: describeAnswers(first),
    sections: [
      { title: "Deferring", parts: [deferralCurve(first), table(curveCells(first), { textColumns: 0 })] },
      {
        title: "Confidence",
        parts: [reliability(first), table(figureCells(first), { headRows: 0 }), table(categoryCells(first))],
      },
      {
        title: "All actors",
        parts:
          actors.length > 1
            ? [
                gains(result),
                rankCorrelation !== null && paragraph(describeCorrelation(rankCorrelation)),
                table(actorCells(result)),
              ]
            : [],
      },
    ],
  };
}
