import { fixed, formatInterval, grouped, percent, plural } from "../../report/numbers.js";
import { type Cells, type Finding, table, type View } from "../../report/view.js";
import {
  type ActorDeferral,
  type DeferralAnalysis,
  type Figure,
  HEADLINE_STEP,
  nameOf,
} from "../../switch/deferral/analysis.js";
import { deferralCurve, gains, reliability } from "./plots.js";

const FIGURE_NAMES: Readonly<Record<Figure, string>> = {
  accuracy: "Accuracy",
  thinkerAccuracy: "Thinker's accuracy",
  meanConfidence: "Mean confidence",
  brier: "Brier score",
  ece: "ECE",
  auroc: "AUROC",
  withinCategoryAuroc: "AUROC within category",
};

function describeAnswers(actor: ActorDeferral): string {
  const { questions, games, intervalMethod } = actor;
  const intervals =
    intervalMethod === "none"
      ? ""
      : `, 95% ${intervalMethod} intervals over ${games === null ? "questions" : "games"}`;
  return `${nameOf(actor)}: ${plural(questions, "question")}${games === null ? "" : ` from ${plural(games, "game")}`}${intervals}`;
}

function describeDeferral(actor: ActorDeferral, isOneOfSeveral: boolean): Finding {
  const { curve, accuracy, hasThinker } = actor;
  const { rate, byConfidence, fixed, introduced, intervals } = curve[HEADLINE_STEP];
  return [
    `${isOneOfSeveral ? `For ${nameOf(actor)}, deferring` : "Deferring"} the least confident ${percent(rate, 0)}${hasThinker ? "" : " to a thinker that is always right"} takes accuracy from ${percent(accuracy)} to ${percent(byConfidence)}: ` +
      `it fixes ${plural(fixed, "error")} and introduces ${introduced}.`,
    `The gain over random deferral is ${formatInterval(intervals.gain, DECIMALS)}.`,
  ];
}

function describeHeldOut({
  order,
  splits,
  chosen,
  gainOverRandom,
  gainOverBestSingle,
}: DeferralAnalysis["heldOut"][number]): string {
  const [{ actor, rate, splits: times }] = chosen;
  return (
    `Held-out choice${order === null ? "" : `, ${order} order`}: most often ${actor} at ${percent(rate, 0)}, in ${times} of ${splits} splits. ` +
    `On the other half the choice gains ${formatInterval(gainOverRandom, 3)} over random deferral, and ` +
    `${formatInterval(gainOverBestSingle, 3)} over the better of that actor and the thinker alone.`
  );
}

const DECIMALS = 4;
const MAX_DRAWN_ACTORS = 12;

function decimals(...values: readonly number[]): string[] {
  return values.map((value) => fixed(value, DECIMALS));
}

/** It has no header. */
function figureCells({ intervals, categories, overChoice, hasThinker }: ActorDeferral): Cells {
  const hidden: Partial<Record<Figure, boolean>> = {
    thinkerAccuracy: !hasThinker,
    withinCategoryAuroc: categories.length === 0,
  };
  return [
    ...(Object.keys(FIGURE_NAMES) as Figure[])
      .filter((figure) => !hidden[figure])
      .map((figure) => [FIGURE_NAMES[figure], formatInterval(intervals[figure], DECIMALS)]),
    ...overChoice.map(({ kind, ratio }) => [`Over-choice of ${kind}`, formatInterval(ratio, 2)]),
  ];
}

function categoryCells({ categories, hasThinker }: ActorDeferral): Cells {
  const rows = categories.map(({ category, questions, accuracy, meanConfidence, thinkerAccuracy }) => [
    category,
    grouped(questions),
    ...decimals(accuracy, meanConfidence, thinkerAccuracy),
  ]);
  return [["Category", "Questions", "Accuracy", "Confidence", "Thinker"], ...rows].map((row) =>
    hasThinker ? row : row.slice(0, -1),
  );
}

/** Every second point of the curve. */
function curveCells({ curve }: ActorDeferral): Cells {
  const rows = curve
    .filter((_, step) => step % 2 === 0)
    .map(({ rate, byConfidence, random, errorsFirst, upperBound, intervals: { gain } }) => [
      percent(rate, 0),
      formatInterval(gain, DECIMALS),
      ...decimals(byConfidence, random, errorsFirst, upperBound),
    ]);
  return [
    ["Deferred", "Gain over random", "By confidence", "Random", "Errors first", "Upper bound"],
    ...rows,
  ];
}

function actorCells({ actors }: DeferralAnalysis): Cells {
  const rows = actors.map((actor) => [
    nameOf(actor),
    formatInterval(actor.curve[HEADLINE_STEP].intervals.gain, DECIMALS),
    ...[actor.accuracy, actor.ece, actor.brier, actor.auroc, actor.withinCategoryAuroc].map((value) =>
      value === null ? "–" : fixed(value, 3),
    ),
  ]);
  return [["Actor", "Gain at 30%", "Accuracy", "ECE", "Brier", "AUROC", "Within"], ...rows];
}

/** The first actor in full, and then plots and a line for each. */
export function deferralView(result: DeferralAnalysis): View {
  const { actors, heldOut, rankCorrelation } = result;
  const [first, ...others] = actors.slice(0, MAX_DRAWN_ACTORS);
  const all = [
    gains(result),
    table(actorCells(result)),
    rankCorrelation !== null &&
      `The rank correlation between AUROC and the gain at 30% is ${fixed(rankCorrelation, DECIMALS)}.`,
  ];
  return {
    facts: [describeAnswers(first)],
    summary: [table(actorCells(result))],
    terms: [
      ["deferring", "handing a question to the slow thinker."],
      [
        "AUROC",
        "how often a right answer has more confidence than a wrong one. Within is the same inside a category.",
      ],
      ["ECE, Brier", "how far confidence is from accuracy. Less is better."],
    ],
    next: {
      words: "Next, see whether asking the thinker helps in real time",
      command: "tickgap switch --help",
    },
    sections: [
      {
        title: "Deferring",
        blocks: [deferralCurve(first), table(curveCells(first), { textColumns: 0 })],
        details: () => others.map(deferralCurve),
      },
      {
        title: "Confidence",
        blocks: [
          reliability(first),
          table(figureCells(first), { headRows: 0, textColumns: 2 }),
          table(categoryCells(first)),
        ],
        details: () => others.map(reliability),
      },
      { title: "All actors", blocks: actors.length > 1 ? all : [] },
    ],
    findings: [
      describeDeferral(first, actors.length > 1),
      ...heldOut.map((choice) => [describeHeldOut(choice)]),
    ],
  };
}
