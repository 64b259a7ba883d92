import {
  type ActorDeferral,
  type DeferralAnalysis,
  type Figure,
  HEADLINE_STEP,
  nameOf,
} from "../../switch/deferral/analysis.js";
import {
  describeAnswers,
  describeCorrelation,
  describeDeferral,
  describeHeldOut,
  FIGURE_NAMES,
} from "../findings/deferral.js";
import { fixed, formatInterval, grouped, percent } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";

const DECIMALS = 4;

function decimals(...values: readonly number[]): string[] {
  return values.map((value) => fixed(value, DECIMALS));
}

/** It has no header. */
export function figureCells({ intervals, categories, overChoice, hasThinker }: ActorDeferral): string[][] {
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

export function categoryCells({ categories, hasThinker }: ActorDeferral): string[][] {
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
export function curveCells({ curve }: ActorDeferral): string[][] {
  const rows = curve
    .filter((_, step) => step % 2 === 0)
    .map(({ rate, byConfidence, random, errorsFirst, upperBound, intervals: { gain } }) => [
      percent(rate, 0),
      ...decimals(byConfidence, random, errorsFirst, upperBound),
      formatInterval(gain, DECIMALS),
    ]);
  return [
    ["Deferred", "By confidence", "Random", "Errors first", "Upper bound", "Gain over random"],
    ...rows,
  ];
}

export function actorCells({ actors }: DeferralAnalysis): string[][] {
  const rows = actors.map((actor) => [
    nameOf(actor),
    ...[actor.accuracy, actor.ece, actor.brier, actor.auroc, actor.withinCategoryAuroc].map((value) =>
      value === null ? "–" : fixed(value, 3),
    ),
    formatInterval(actor.curve[HEADLINE_STEP].intervals.gain, DECIMALS),
  ]);
  return [["Actor", "Accuracy", "ECE", "Brier", "AUROC", "Within", "Gain at 30%"], ...rows];
}

/** The first actor in full, and then a line for each. */
export function renderDeferral(result: DeferralAnalysis): string {
  const { actors, heldOut, rankCorrelation } = result;
  const [first] = actors;
  return blocks(
    describeAnswers(first),
    table(figureCells(first), 2),
    first.categories.length > 0 && table(categoryCells(first)),
    table(curveCells(first), 0),
    paragraph(describeDeferral(first)),
    actors.length > 1 && table(actorCells(result)),
    ...heldOut.map((choice) => paragraph(describeHeldOut(choice))),
    rankCorrelation !== null && describeCorrelation(rankCorrelation),
  );
}
