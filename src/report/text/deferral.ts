import {
  type ActorDeferral,
  type DeferralAnalysis,
  type Figure,
  HEADLINE_STEP,
  nameOf,
} from "../../switch/deferral/analysis.js";
import { describeAnswers, describeDeferral, describeHeldOut, FIGURE_NAMES } from "../deferral-findings.js";
import { fixed, formatInterval, grouped, percent } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";

const DECIMALS = 4;

function decimals(...values: readonly number[]): string[] {
  return values.map((value) => fixed(value, DECIMALS));
}

function renderActor(actor: ActorDeferral): string {
  const { intervals, categories, overChoice, curve, hasThinker } = actor;
  const hidden: Partial<Record<Figure, boolean>> = {
    thinkerAccuracy: !hasThinker,
    withinCategoryAuroc: categories.length === 0,
  };
  const figures = (Object.keys(FIGURE_NAMES) as Figure[])
    .filter((figure) => !hidden[figure])
    .map((figure) => [FIGURE_NAMES[figure], formatInterval(intervals[figure], DECIMALS)]);
  const ratios = overChoice.map(({ kind, ratio }) => [`Over-choice of ${kind}`, formatInterval(ratio, 2)]);
  const byCategory = categories.map(({ category, questions, accuracy, meanConfidence, thinkerAccuracy }) => [
    category,
    grouped(questions),
    ...decimals(accuracy, meanConfidence, ...(hasThinker ? [thinkerAccuracy] : [])),
  ]);
  const byRate = curve
    .filter((_, step) => step % 2 === 0)
    .map(({ rate, byConfidence, random, errorsFirst, upperBound, intervals: { gain } }) => [
      percent(rate, 0),
      ...decimals(byConfidence, random, errorsFirst, upperBound),
      formatInterval(gain, DECIMALS),
    ]);
  return blocks(
    describeAnswers(actor),
    table([...figures, ...ratios], 2),
    byCategory.length > 0 &&
      table([
        ["Category", "Questions", "Accuracy", "Confidence", hasThinker ? "Thinker" : ""],
        ...byCategory,
      ]),
    table(
      [["Deferred", "By confidence", "Random", "Errors first", "Upper bound", "Gain over random"], ...byRate],
      0,
    ),
    paragraph(describeDeferral(actor)),
  );
}

/** The first actor in full, and then a line for each. */
export function renderDeferral({ actors, heldOut, rankCorrelation }: DeferralAnalysis): string {
  const lines = actors.map((actor) => [
    nameOf(actor),
    ...[actor.accuracy, actor.ece, actor.brier, actor.auroc, actor.withinCategoryAuroc].map((value) =>
      value === null ? "–" : fixed(value, 3),
    ),
    formatInterval(actor.curve[HEADLINE_STEP].intervals.gain, DECIMALS),
  ]);
  return blocks(
    renderActor(actors[0]),
    actors.length > 1 &&
      table([["Actor", "Accuracy", "ECE", "Brier", "AUROC", "Within", "Gain at 30%"], ...lines]),
    ...heldOut.map((choice) => paragraph(describeHeldOut(choice))),
    rankCorrelation !== null &&
      `The rank correlation between AUROC and the gain at 30% is ${fixed(rankCorrelation, DECIMALS)}.`,
  );
}
