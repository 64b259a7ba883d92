import fc from "fast-check";
import { expect, test } from "vitest";
import { createRandom } from "../../../src/engine/random.js";
import { mean, rankCorrelation, sum } from "../../../src/stats/moments.js";
import { analyzeDeferral } from "../../../src/switch/deferral/analysis.js";
import type { Answer } from "../../../src/switch/deferral/answers.js";
import { binOf, deferredCount, Ranking } from "../../../src/switch/deferral/measures.js";

const drawnAnswers = (maxLength: number) =>
  fc
    .array(
      fc.record({
        confidence: fc.nat(30).map((step) => step / 30),
        correct: fc.boolean(),
        thinkerCorrect: fc.boolean(),
        category: fc.constantFrom("a", "b"),
        game: fc.constantFrom("0", "1", "2"),
      }),
      { minLength: 1, maxLength, size: "max" },
    )
    .map((answers) => answers.map((answer, index) => ({ ...answer, index })));

const measure = (answers: Answer[], times = [1, 1, 1]) =>
  new Ranking(answers, ({ game }) => Number(game ?? 0)).measure(times);
const near = (value: number) => (Number.isNaN(value) ? Number.NaN : expect.closeTo(value, 10));
const analyze = (answers: Answer[]) => analyzeDeferral([{ actor: "a", order: null, answers }]);

function pairwiseAuroc(answers: Answer[], isPair: (one: Answer, other: Answer) => boolean) {
  const pairs = answers.flatMap((right) =>
    answers.flatMap((wrong) =>
      right.correct && !wrong.correct && isPair(right, wrong)
        ? Math.sign(right.confidence - wrong.confidence)
        : [],
    ),
  );
  return (mean(pairs) + 1) / 2;
}

test("the measures equal their definitions, on games that are drawn any number of times", () => {
  fc.assert(
    fc.property(drawnAnswers(25), fc.tuple(fc.nat(3), fc.nat(3), fc.nat(3)), (answers, times) => {
      const copies = answers.flatMap((answer) => Array<Answer>(times[Number(answer.game)]).fill(answer));
      fc.pre(copies.length > 0);
      const excess = ({ confidence, correct }: Answer) => confidence - Number(correct);
      const inBin = (bin: number) =>
        copies.filter(
          ({ confidence }) => (bin === 0 || confidence > bin / 15) && confidence <= (bin + 1) / 15,
        );
      const sorted = [...copies].sort(
        (one, other) => one.confidence - other.confidence || one.index - other.index,
      );
      expect(measure(answers, times)).toMatchObject({
        accuracy: near(mean(copies.map(({ correct }) => Number(correct)))),
        brier: near(mean(copies.map((answer) => excess(answer) * excess(answer)))),
        ece: near(
          sum(Array.from({ length: 15 }, (_, bin) => Math.abs(sum(inBin(bin).map(excess))))) / copies.length,
        ),
        auroc: near(pairwiseAuroc(copies, () => true)),
        withinCategoryAuroc: near(pairwiseAuroc(copies, (one, other) => one.category === other.category)),
        curve: Array.from({ length: 21 }, (_, step) => {
          const count = deferredCount(copies.length, step);
          return {
            byConfidence: near(
              mean(sorted.map((each, at) => Number(at < count ? each.thinkerCorrect : each.correct))),
            ),
          };
        }),
      });
    }),
  );
});

test("random deferral is the mean over all selections, and the upper bound their best", () => {
  fc.assert(
    fc.property(drawnAnswers(8), fc.nat(20), (answers, step) => {
      const masks = Array.from({ length: 1 << answers.length }, (_, mask) =>
        answers.map((_, at) => (mask >> at) & 1),
      );
      const accuracies = masks
        .filter((mask) => sum(mask) === deferredCount(answers.length, step))
        .map((mask) =>
          mean(answers.map((each, at) => Number(mask[at] ? each.thinkerCorrect : each.correct))),
        );
      expect(measure(answers).curve[step]).toMatchObject({
        random: near(mean(accuracies)),
        upperBound: near(Math.max(...accuracies)),
      });
    }),
  );
});

test("halves round to even, and bins are closed on the right", () => {
  expect([1, 3, 5, 7].map((step) => deferredCount(10, step))).toEqual([0, 2, 2, 4]);
  expect([0, 0.2, 0.2001, 0.6, 1].map(binOf)).toEqual([0, 2, 3, 8, 14]);
});

test("over-choice compares errors with a blind choice among the wrong options", () => {
  const options = ["collect_1", "collect_2", "exit", "wait", "explore"];
  const answers = [
    ["exit", "collect_1"],
    ["collect_1", "collect_2"],
    ["exit", "wait"],
    ["exit", "exit"],
    ["exit", undefined],
  ].map(([label, choice], index) => ({
    index,
    confidence: 0.5,
    correct: label === choice,
    label,
    choice,
    options,
  }));
  const [collect] = analyze(answers).actors[0].overChoice;
  expect(collect).toMatchObject({ kind: "collect", ratio: { estimate: near(2 / (2 / 4 + 1 / 4 + 2 / 4)) } });
});

test("intervals go by game, so copies of a question within its game narrow nothing", () => {
  const answers = (copies: number, named: boolean) =>
    Array.from({ length: 40 * copies }, (_, index) => ({
      index,
      confidence: 0.5,
      correct: index % 2 === 0,
      ...(named && { game: `${index % 40}` }),
    }));
  const width = (given: Answer[]) => {
    const { low, high } = analyze(given).actors[0].intervals.accuracy;
    return Number(high) - Number(low);
  };
  expect(width(answers(1, true))).toBeCloseTo((2 * 1.96 * 0.5) / Math.sqrt(40), 1);
  expect(width(answers(9, true))).toBeCloseTo(width(answers(1, true)), 3);
  expect(width(answers(9, false))).toBeCloseTo((2 * 1.96 * 0.5) / Math.sqrt(360), 1.7);
});

test("answers that are all right, or all but one, settle nothing and stay within 0 and 1", () => {
  const answers = (wrong: number) =>
    Array.from({ length: 10 }, (_, index) => ({
      index,
      confidence: 0.5 + index / 20,
      correct: index >= wrong,
      thinkerCorrect: true,
    }));
  const [{ intervals, curve }] = analyze(answers(0)).actors;
  expect(intervals.accuracy).toEqual({ estimate: 1, low: expect.closeTo(0.6915, 4), high: 1 });
  expect(curve[6].intervals.netGain).toEqual({ estimate: 0, low: -0.3, high: 0.3 });
  expect(curve[0].intervals.netGain).toEqual({ estimate: 0, low: 0, high: 0 });
  expect(analyze(answers(1)).actors[0].intervals.accuracy.high).toBe(1);
});

test("with no wrong answers AUROC is undefined, and says why", () => {
  const { auroc, warnings } = analyze(
    [0.2, 0.9].map((confidence, index) => ({ index, confidence, correct: true })),
  );
  expect(auroc).toBeNull();
  expect(warnings[0]).toMatch(/AUROC of a is undefined.*no wrong answers/);
});

/** Half of the answers are wrong, and `insight` says how far confidence shows it. The thinker is right on 70%. */
function actorWith(insight: number, number: number) {
  const [random, thinker] = [createRandom(number, "actor"), createRandom(0, "thinker")];
  const answers = Array.from({ length: 400 }, (_, index) => {
    const correct = random() < 0.5;
    const confidence = insight * Number(correct) + (1 - insight) * random();
    return { index, game: `${index % 20}`, correct, confidence, thinkerCorrect: thinker() < 0.7 };
  });
  return { actor: `actor ${number}`, order: null, answers };
}

test("the held-out choice finds the actor whose confidence tells its errors", () => {
  const { heldOut, rankCorrelation: correlation } = analyzeDeferral([0, 0.6, 0.2].map(actorWith));
  expect(heldOut[0].chosen[0]).toMatchObject({ actor: "actor 1", rate: 0.5 });
  // Deferring every error gives 0.5 + 0.5 × 0.7, random deferral 0.6, and the thinker alone 0.7.
  expect(heldOut[0].gainOverRandom.estimate).toBeCloseTo(0.25, 1);
  expect(heldOut[0].gainOverBestSingle.estimate).toBeCloseTo(0.15, 1);
  expect(correlation).toBe(1);
});

test("among actors whose confidence is noise, the held-out choice gains nothing", () => {
  const { gainOverRandom } = analyzeDeferral(Array(12).fill(0).map(actorWith)).heldOut[0];
  expect(gainOverRandom.low).toBeLessThan(0);
  expect(gainOverRandom.estimate).toBeCloseTo(0, 1.4);
});

test("the rank correlation gives ties their mean rank, as SciPy does", () => {
  expect(rankCorrelation([1, 2, 3, 4, 5], [5, 6, 7, 8, 7])).toBeCloseTo(0.8207826816681233, 12);
});
