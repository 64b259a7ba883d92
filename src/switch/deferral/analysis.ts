import { definedOrNull, type Interval } from "../../stats/interval.js";
import { mean, rankCorrelation } from "../../stats/moments.js";
import { groupBy } from "../../stats/rows.js";
import type { Resampling, Unit } from "../../stats/sample.js";
import type { Answer, AnswerSet } from "./answers.js";
import { chooseHeldOut, type HeldOutChoice } from "./held-out.js";
import { Resamples } from "./intervals.js";
import {
  binOf,
  CALIBRATION_BINS,
  type CurvePoint,
  deferredCount,
  type Measures,
  Ranking,
} from "./measures.js";

const SHARE = { low: 0, high: 1 };
const DIFFERENCE = { low: -1, high: 1 };

/** The step of the curve at 30%, where actors are compared. */
export const HEADLINE_STEP = 6;

const FIGURES = [
  "accuracy",
  "thinkerAccuracy",
  "meanConfidence",
  "brier",
  "ece",
  "auroc",
  "withinCategoryAuroc",
] as const;
export type Figure = (typeof FIGURES)[number];

export interface DeferralPoint extends CurvePoint {
  /** The paper's "perfect" selector, which defers the actor's errors first. It is no upper bound. */
  readonly errorsFirst: number;
  /** `byConfidence` again, and what it has over random deferral and over the actor alone. */
  readonly intervals: Readonly<Record<"byConfidence" | "gain" | "netGain", Interval>>;
}

/** How a group of questions went. */
export interface Tally {
  readonly questions: number;
  readonly accuracy: number;
  readonly thinkerAccuracy: number;
  readonly meanConfidence: number;
}

/** One actor in one order of the options. Figures are fractions, and null where undefined. */
export interface ActorDeferral extends Readonly<Record<Figure, number | null>> {
  readonly actor: string;
  readonly order: string | null;
  readonly questions: number;
  /** Null when the records name no games. Questions are then resampled. */
  readonly games: number | null;
  readonly intervalMethod: Resampling;
  /** Without a thinker's answers, the figures are those of a thinker that is always right. */
  readonly hasThinker: boolean;
  readonly intervals: Readonly<Record<Figure, Interval>>;
  readonly curve: readonly DeferralPoint[];
  /** The bins of confidence that hold an answer. */
  readonly calibration: readonly (Tally & { readonly above: number; readonly upTo: number })[];
  readonly categories: readonly (Tally & { readonly category: string })[];
  /** By kind of option: 1 means that errors choose it as often as chance would. Empty without the options. */
  readonly overChoice: readonly { readonly kind: string; readonly ratio: Interval }[];
}

/** The first actor's figures stand at the top too. */
export interface DeferralAnalysis extends Pick<ActorDeferral, Figure | "curve"> {
  readonly actors: readonly ActorDeferral[];
  /** For each order of the options in which several actors answered the same questions. */
  readonly heldOut: readonly (HeldOutChoice & { readonly order: string | null })[];
  /** Spearman's, between AUROC and the gain over random at 30%. It needs three actors. */
  readonly rankCorrelation: number | null;
  readonly warnings: readonly string[];
}

interface Ranked extends AnswerSet {
  readonly ranking: Ranking;
  /** Games, or questions where no game is named. */
  readonly units: number;
}

export function nameOf({ actor, order }: Pick<AnswerSet, "actor" | "order">): string {
  return order === null ? actor : `${actor}, ${order}`;
}

function rank(set: AnswerSet): Ranked {
  // Units are numbered by their lowest index, so that the order of the rows changes no draw.
  const answers = [...set.answers].sort((one, other) => one.index - other.index);
  const keyOf = ({ game, index }: Answer): string | number => game ?? index;
  const units = new Map([...new Set(answers.map(keyOf))].map((key, unit) => [key, unit]));
  return {
    ...set,
    answers,
    units: units.size,
    ranking: new Ranking(answers, (answer) => units.get(keyOf(answer)) as number),
  };
}

function tally(answers: readonly Answer[]): Tally {
  return {
    questions: answers.length,
    accuracy: mean(answers.map(({ correct }) => Number(correct))),
    thinkerAccuracy: mean(answers.map(({ thinkerCorrect = true }) => Number(thinkerCorrect))),
    meanConfidence: mean(answers.map(({ confidence }) => confidence)),
  };
}

function analyzeActor(ranked: Ranked, unit: Unit): ActorDeferral {
  const { actor, order, answers, ranking, units } = ranked;
  const resamples = new Resamples(ranking, units, answers.length, unit);
  const { whole, method } = resamples;
  const hasThinker = answers[0].thinkerCorrect !== undefined;
  const errors = answers.filter(({ correct }) => !correct).length;
  const intervalOf = (figure: Figure): Interval => {
    const pick = (measures: Measures): number => measures[figure];
    if (figure === "accuracy" || (figure === "thinkerAccuracy" && hasThinker)) return resamples.share(pick);
    if (figure === "auroc" || figure === "withinCategoryAuroc") return resamples.auroc(pick);
    return resamples.within(pick, SHARE, figure === "brier" || figure === "ece" ? errors : undefined);
  };
  // Where nothing is deferred, or everything, the two sides of a gain are the same by construction.
  const changesAt = (step: number): number | undefined =>
    deferredCount(answers.length, step) === 0
      ? undefined
      : whole.curve[step].fixed + whole.curve[step].introduced;
  const differsFromRandom = (step: number): boolean =>
    deferredCount(answers.length, step) % answers.length > 0;
  const byFigure = <Value>(read: (figure: Figure) => Value): Record<Figure, Value> =>
    Object.fromEntries(FIGURES.map((figure) => [figure, read(figure)])) as Record<Figure, Value>;
  const errorsFirst = [...answers].sort((one, other) => Number(one.correct) - Number(other.correct));
  const deferErrors = (count: number): number =>
    mean(
      errorsFirst.map(({ correct, thinkerCorrect = true }, at) =>
        Number(at < count ? thinkerCorrect : correct),
      ),
    );

  return {
    actor,
    order,
    questions: answers.length,
    games: answers[0].game === undefined ? null : units,
    intervalMethod: method,
    hasThinker,
    ...byFigure((figure) => definedOrNull(whole[figure])),
    intervals: byFigure(intervalOf),
    curve: whole.curve.map((point, step) => ({
      ...point,
      errorsFirst: deferErrors(deferredCount(answers.length, step)),
      intervals: {
        byConfidence: resamples.share(({ curve }) => curve[step].byConfidence),
        gain: resamples.within(
          ({ curve }) => curve[step].byConfidence - curve[step].random,
          DIFFERENCE,
          differsFromRandom(step) ? changesAt(whole.curve.length - 1) : undefined,
        ),
        netGain: resamples.within(
          ({ curve, accuracy }) => curve[step].byConfidence - accuracy,
          DIFFERENCE,
          changesAt(step),
        ),
      },
    })),
    calibration: [...groupBy(answers, ({ confidence }) => binOf(confidence))]
      .sort(([one], [other]) => one - other)
      .map(([bin, members]) => ({
        above: bin / CALIBRATION_BINS,
        upTo: (bin + 1) / CALIBRATION_BINS,
        ...tally(members),
      })),
    categories: [...groupBy(answers, ({ category }) => category)].flatMap(([category, members]) =>
      category === undefined ? [] : { category, ...tally(members) },
    ),
    overChoice: ranking.kinds
      .map((kind, number) => ({
        kind,
        ratio: resamples.overChoice(number),
      }))
      .filter(({ ratio }) => ratio.estimate !== null),
  };
}

function warningsOf(actor: ActorDeferral): string[] {
  const name = nameOf(actor);
  return [
    actor.auroc === null &&
      `The AUROC of ${name} is undefined: it compares right with wrong answers, and there are no ` +
        `${actor.accuracy === 1 ? "wrong" : "right"} answers.`,
    actor.auroc !== null &&
      actor.withinCategoryAuroc === null &&
      actor.categories.length > 0 &&
      `The AUROC of ${name} within category is undefined: no category has both right and wrong answers.`,
    !actor.hasThinker &&
      "The records have no thinker's answers, so the curve is that of a thinker that is always right. " +
        "Add a column thinker_correct, or give --thinker FILE.",
    actor.games === null &&
      "The records name no games, so intervals resample questions. They are too narrow if questions of one game are alike.",
    actor.intervalMethod === "none" &&
      `Intervals need at least 5 ${actor.games === null ? "questions" : "games"}.`,
  ].filter((warning) => warning !== false);
}

function haveSameQuestions([{ answers: first }, ...others]: readonly Ranked[]): boolean {
  return others.every(
    ({ answers }) =>
      answers.length === first.length &&
      answers.every(({ index, game }, at) => index === first[at].index && game === first[at].game),
  );
}

/** What deferring each actor's least confident answers to the thinker gains. No set may be empty. */
export function analyzeDeferral(sets: readonly AnswerSet[], unit: Unit = "seed"): DeferralAnalysis {
  const ranked = sets.map(rank);
  const actors = ranked.map((each) => analyzeActor(each, unit));
  const warnings = actors.flatMap(warningsOf);
  const heldOut = [...groupBy(ranked, ({ order }) => order)].flatMap(([order, rivals]) => {
    if (rivals.length < 2) return [];
    const isComparable = haveSameQuestions(rivals);
    if (!isComparable)
      warnings.push("The actors answered different questions, so there is no held-out choice among them.");
    const choice = isComparable && chooseHeldOut(rivals, rivals[0].units);
    return choice ? { order, ...choice } : [];
  });
  const sensitive = actors.filter(({ auroc }) => auroc !== null);
  const correlation = rankCorrelation(
    sensitive.map(({ auroc }) => auroc as number),
    sensitive.map(({ curve }) => curve[HEADLINE_STEP].intervals.gain.estimate as number),
  );
  const [{ accuracy, thinkerAccuracy, meanConfidence, brier, ece, auroc, withinCategoryAuroc, curve }] =
    actors;
  return {
    ...{ accuracy, thinkerAccuracy, meanConfidence, brier, ece, auroc, withinCategoryAuroc, curve },
    actors,
    heldOut,
    rankCorrelation: sensitive.length < 3 ? null : definedOrNull(correlation),
    warnings: [...new Set(warnings)],
  };
}
