import {
  type ActorDeferral,
  type DeferralAnalysis,
  type Figure,
  HEADLINE_STEP,
  nameOf,
} from "../../switch/deferral/analysis.js";
import { formatInterval, percent, plural } from "../numbers.js";

// The sentences about deferral that the terminal and the HTML page share.

export const FIGURE_NAMES: Readonly<Record<Figure, string>> = {
  accuracy: "Accuracy",
  thinkerAccuracy: "Thinker's accuracy",
  meanConfidence: "Mean confidence",
  brier: "Brier score",
  ece: "ECE",
  auroc: "AUROC",
  withinCategoryAuroc: "AUROC within category",
};

export function describeAnswers(actor: ActorDeferral): string {
  const { questions, games, intervalMethod } = actor;
  const intervals =
    intervalMethod === "none"
      ? ""
      : `, 95% ${intervalMethod} intervals over ${games === null ? "questions" : "games"}`;
  return `${nameOf(actor)}: ${plural(questions, "question")}${games === null ? "" : ` from ${plural(games, "game")}`}${intervals}`;
}

export function describeDeferral({ curve, accuracy, hasThinker }: ActorDeferral): string {
  const { rate, byConfidence, fixed, introduced, intervals } = curve[HEADLINE_STEP];
  return (
    `Deferring the least confident ${percent(rate, 0)}${hasThinker ? "" : " to a thinker that is always right"} takes accuracy from ${percent(accuracy)} to ${percent(byConfidence)}: ` +
    `it fixes ${plural(fixed, "error")} and introduces ${introduced}. The gain over random deferral is ${formatInterval(intervals.gain, 4)}.`
  );
}

export function describeHeldOut({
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

export function describeCorrelation(rankCorrelation: number): string {
  return `The rank correlation between AUROC and the gain at 30% is ${rankCorrelation.toFixed(4)}.`;
}
