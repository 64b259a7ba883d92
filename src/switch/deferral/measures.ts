import { groupBy } from "../../stats/rows.js";
import { type Answer, kindOf } from "./answers.js";

export const CALIBRATION_BINS = 15;
/** The curve runs from 0 to 1 in this many steps. */
const CURVE_STEPS = 20;

/** Deferring a share of the questions. All but `rate` and the two counts are accuracies. */
export interface CurvePoint {
  readonly rate: number;
  /** The thinker answers the least confident questions. */
  readonly byConfidence: number;
  /** The expectation when it answers as many at random. */
  readonly random: number;
  /** The best that any choice of as many questions could do. */
  readonly upperBound: number;
  /** Errors that deferring by confidence repairs, and right answers that it spoils. */
  readonly fixed: number;
  readonly introduced: number;
}

/** NaN stands for undefined. */
export interface Measures {
  readonly accuracy: number;
  readonly thinkerAccuracy: number;
  readonly meanConfidence: number;
  readonly brier: number;
  readonly ece: number;
  readonly auroc: number;
  readonly withinCategoryAuroc: number;
  readonly curve: readonly CurvePoint[];
  /** For each of `Ranking.kinds`. */
  readonly overChoice: readonly number[];
  /** How many errors a blind choice among the wrong options would give each kind. */
  readonly blindChoices: Float64Array;
}

/** The bin (b/15, (b+1)/15] of a confidence. 0 is in the first. */
export function binOf(confidence: number): number {
  let bin = 0;
  while (confidence > (bin + 1) / CALIBRATION_BINS) bin++;
  return bin;
}

/** How many of the questions are deferred at a step of the curve. Halves round to even. */
export function deferredCount(questions: number, step: number): number {
  const exact = (questions * step) / CURVE_STEPS;
  const rounded = Math.round(exact);
  return rounded - exact === 0.5 && rounded % 2 === 1 ? rounded - 1 : rounded;
}

/**
 * One actor's answers from least to most confident. They are sorted once, and each measurement is then a few linear
 * passes in which an answer counts as often as its game was drawn.
 */
export class Ranking {
  /** The kinds of option that were offered. Empty without the options. */
  readonly kinds: readonly string[];
  private readonly confidence: Float64Array;
  private readonly right: Uint8Array;
  private readonly thinkerRight: Uint8Array;
  private readonly bin: Uint8Array;
  private readonly unit: Uint32Array;
  private readonly weight: Float64Array;
  private readonly all: Uint32Array;
  private readonly categories: readonly Uint32Array[];
  /** For each error that has a choice: the kind chosen, and the kind of each wrong option. */
  private readonly errors: readonly { at: number; chosen: number; wrong: readonly number[] }[];

  /** `unitOf` numbers the games. Without a thinker's answers, the thinker counts as always right. */
  constructor(answers: readonly Answer[], unitOf: (answer: Answer) => number) {
    const sorted = [...answers].sort(
      (one, other) => one.confidence - other.confidence || one.index - other.index,
    );
    this.confidence = Float64Array.from(sorted, ({ confidence }) => confidence);
    this.right = Uint8Array.from(sorted, ({ correct }) => Number(correct));
    this.thinkerRight = Uint8Array.from(sorted, ({ thinkerCorrect = true }) => Number(thinkerCorrect));
    this.bin = Uint8Array.from(this.confidence, binOf);
    this.unit = Uint32Array.from(sorted, unitOf);
    this.weight = new Float64Array(sorted.length);
    this.all = Uint32Array.from(sorted.keys());
    this.categories = [...groupBy(this.all, (at) => sorted[at].category)].flatMap(([category, members]) =>
      category === undefined ? [] : [Uint32Array.from(members)],
    );
    this.kinds = [...new Set(sorted.flatMap(({ options = [] }) => options.map(kindOf)))].sort();
    const numbers = new Map(this.kinds.map((kind, number) => [kind, number]));
    const numberOf = (option: string): number => numbers.get(kindOf(option)) as number;
    this.errors = sorted.flatMap(({ correct, choice, label, options }, at) =>
      !correct && choice !== undefined && label !== undefined && options?.includes(choice)
        ? { at, chosen: numberOf(choice), wrong: options.filter((option) => option !== label).map(numberOf) }
        : [],
    );
  }

  measure(timesDrawn: ArrayLike<number>): Measures {
    const { confidence, right, thinkerRight, bin, unit, weight } = this;
    const binExcess = new Float64Array(CALIBRATION_BINS);
    let [total, rights, fixable, spoilable, confidences, squares] = [0, 0, 0, 0, 0, 0];
    for (let at = 0; at < weight.length; at++) {
      const times = timesDrawn[unit[at]];
      const excess = confidence[at] - right[at];
      weight[at] = times;
      total += times;
      rights += times * right[at];
      fixable += times * (thinkerRight[at] & ~right[at]);
      spoilable += times * (right[at] & ~thinkerRight[at]);
      confidences += times * confidence[at];
      squares += times * excess * excess;
      binExcess[bin[at]] += times * excess;
    }
    return {
      accuracy: rights / total,
      thinkerAccuracy: (rights + fixable - spoilable) / total,
      meanConfidence: confidences / total,
      brier: squares / total,
      ece: binExcess.reduce((gaps, excess) => gaps + Math.abs(excess), 0) / total,
      auroc: this.auroc([this.all]),
      withinCategoryAuroc: this.auroc(this.categories),
      curve: this.curve(total, rights, fixable, spoilable),
      ...this.overChoice(),
    };
  }

  /** Of the pairs of a right and a wrong answer in one group, the share that confidence orders. A tie counts half. */
  private auroc(groups: readonly Uint32Array[]): number {
    const { confidence, right, weight } = this;
    let [ordered, pairs] = [0, 0];
    for (const members of groups) {
      let [rights, wrongsBelow] = [0, 0];
      for (let next = 0; next < members.length; ) {
        const level = confidence[members[next]];
        let [tiedRights, tiedWrongs] = [0, 0];
        for (; next < members.length && confidence[members[next]] === level; next++) {
          const at = members[next];
          tiedRights += weight[at] * right[at];
          tiedWrongs += weight[at] * (1 - right[at]);
        }
        ordered += tiedRights * (wrongsBelow + tiedWrongs / 2);
        rights += tiedRights;
        wrongsBelow += tiedWrongs;
      }
      pairs += rights * wrongsBelow;
    }
    return ordered / pairs;
  }

  private curve(total: number, rights: number, fixable: number, spoilable: number): CurvePoint[] {
    const { right, thinkerRight, weight } = this;
    let [at, left, deferred, fixed, introduced] = [-1, 0, 0, 0, 0];
    return Array.from({ length: CURVE_STEPS + 1 }, (_, step) => {
      const count = deferredCount(total, step);
      // The copies of a question that was drawn several times may fall on both sides of the cut.
      while (deferred < count) {
        while (left === 0) left = weight[++at];
        const taken = Math.min(left, count - deferred);
        fixed += taken * (thinkerRight[at] & ~right[at]);
        introduced += taken * (right[at] & ~thinkerRight[at]);
        deferred += taken;
        left -= taken;
      }
      return {
        rate: step / CURVE_STEPS,
        byConfidence: (rights + fixed - introduced) / total,
        random: (rights + (count * (fixable - spoilable)) / total) / total,
        upperBound: (rights + Math.min(count, fixable) - Math.max(0, count - (total - spoilable))) / total,
        fixed,
        introduced,
      };
    });
  }

  /** How often errors choose each kind, over how often a blind choice among the wrong options would. */
  private overChoice(): Pick<Measures, "overChoice" | "blindChoices"> {
    const chosen = new Float64Array(this.kinds.length);
    const expected = new Float64Array(this.kinds.length);
    for (const error of this.errors) {
      const times = this.weight[error.at];
      chosen[error.chosen] += times;
      for (const kind of error.wrong) expected[kind] += times / error.wrong.length;
    }
    return {
      overChoice: Array.from(chosen, (times, kind) => times / expected[kind]),
      blindChoices: expected,
    };
  }
}
