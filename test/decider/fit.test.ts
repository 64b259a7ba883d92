import { expect, test } from "vitest";
import { Decider } from "../../src/decider/decider.js";
import { fitModel } from "../../src/decider/fit.js";
import { seenInTraining } from "../../src/decider/model.js";
import { serializeModel } from "../../src/decider/model-file.js";
import { createRandom, shuffled } from "../../src/engine/random.js";
import { sha256 } from "../../src/io/files.js";
import { DOORS, doorExamples, ORIGIN } from "./support.js";

const examples = doorExamples(3000, 0.2);
const { model, report } = fitModel(examples, { ...ORIGIN, steps: 450 });
const answers = (part, temperature = model.temperature) => {
  const decider = new Decider({ ...model, temperature });
  return examples
    .filter((example) => example.part === part)
    .map(({ sentence, label }) => ({ label, ...decider.decide(sentence, DOORS) }));
};

test("it learns the rule behind noisy labels", () => {
  expect(new Decider(model).decide("key amber | room 99", DOORS).choice).toBe(3);
  expect(report.validation.agreement).toBeGreaterThan(0.8);
  expect(report.rows).toEqual({ training: 2400, validation: 300, calibration: 300 });
});

test("it learns when each row has its own candidates", () => {
  const random = createRandom(1, "test");
  const varied = doorExamples(3000).map((example) => {
    const right = DOORS[example.label];
    const candidates = shuffled(
      DOORS.filter((door) => door === right || random() < 0.6),
      random,
    );
    return { ...example, candidates, label: candidates.indexOf(right) };
  });
  expect(fitModel(varied, { ...ORIGIN, steps: 300 }).report.validation.agreement).toBe(1);
});

test("the report equals a row-by-row count over the validation part", () => {
  const rows = answers("validation");
  const agreement = (some) => some.filter(({ choice, label }) => choice === label).length / some.length;
  const errors = rows.flatMap(({ probabilities, label }) =>
    probabilities.map((p, index) => p - Number(index === label)),
  );
  expect(report.validation.agreement).toBe(agreement(rows));
  expect(report.validation.brier).toBeCloseTo(Math.hypot(...errors) ** 2 / rows.length, 9);
  for (const row of report.validation.thresholds) {
    const sure = rows.filter(({ probabilities }) => Math.max(...probabilities) >= row.threshold);
    expect(row).toMatchObject({
      automated: sure.length / 300,
      agreement: sure.length > 0 ? agreement(sure) : null,
    });
  }
});

test("no nearby temperature makes the calibration labels more likely", () => {
  const likelihood = (scale) =>
    answers("calibration", model.temperature * scale).reduce(
      (total, { probabilities, label }) => total + Math.log(probabilities[label]),
      0,
    );
  expect(likelihood(1)).toBeGreaterThan(Math.max(likelihood(0.99), likelihood(1.01)));
});

test("it keeps the step that validates best, not the last", () => {
  const contrary = doorExamples(1000).map((row) =>
    row.part === "validation" ? { ...row, label: (row.label + 1) % 5 } : row,
  );
  const [short, long] = [100, 300].map((steps) => fitModel(contrary, { ...ORIGIN, steps }));
  expect(long.report.bestStep).toBe(100);
  expect(sha256(new Uint8Array(long.model.weights.buffer))).toBe(
    sha256(new Uint8Array(short.model.weights.buffer)),
  );
});

test("the training seed alone decides the bytes", () => {
  const hash = (trainingSeed) =>
    sha256(serializeModel(fitModel(examples, { ...ORIGIN, steps: 20, trainingSeed }).model));
  expect(hash(31)).toBe(hash(31));
  expect(hash(32)).not.toBe(hash(31));
});

test("a model knows the sentences of its training part, and no others", () => {
  const numbered = examples.map((example, index) => ({ ...example, sentence: `row ${index}` }));
  const trained = fitModel(numbered, { ...ORIGIN, steps: 1 }).model;
  expect(numbered.map(({ sentence }) => seenInTraining(trained, sentence))).toEqual(
    numbered.map(({ part }) => part === "training"),
  );
});

test("a missing part or a label without a candidate is refused", () => {
  expect(() => fitModel(examples.slice(0, 2), ORIGIN)).toThrow(/needs calibration examples/);
  expect(() => fitModel([{ ...examples[0], label: 5 }], ORIGIN)).toThrow(/is 5, but it has 5 candidates/);
});
