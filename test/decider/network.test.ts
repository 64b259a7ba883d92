import fc from "fast-check";
import { expect, test } from "vitest";
import { TENSORS } from "../../src/decider/model.js";
import { Network } from "../../src/decider/network.js";
import { COLOURS, DOORS, described, livelyModel, referenceScores } from "./support.js";

const { weights } = livelyModel();
const text = fc
  .array(fc.oneof(fc.constantFrom(...COLOURS), fc.string({ unit: "binary" })), { minLength: 1 })
  .map((words) => `${words.join(" ")} `);

test("the network has the paper's 265,665 parameters", () => {
  expect(weights.length).toBe(265_665);
  expect(TENSORS.map(({ shape }) => shape)).toEqual([[1785, 128], [128], [384, 96], [96], [96, 1], [1]]);
});

test("the kernel scores any sentence and candidates as dense matrices do", () => {
  const network = new Network(weights);
  fc.assert(
    fc.property(
      text,
      fc.array(text, { minLength: 1, maxLength: 9 }).map(described),
      (sentence, candidates) => {
        const scores = network.forward(sentence, candidates);
        for (const [index, score] of referenceScores(weights, sentence, candidates).entries()) {
          expect(scores[index]).toBeCloseTo(score, 4);
        }
      },
    ),
    { numRuns: 30 },
  );
});

test("the gradient over rows with changing and tied candidates equals finite differences", () => {
  const rows = [
    { sentence: "the red door", candidates: DOORS.slice(0, 3), slopes: [0.7, -1, 0.5] },
    { sentence: "key blue", candidates: DOORS.slice(0, 3), slopes: [0, 0.4, -0.9] },
    { sentence: "open green", candidates: [DOORS[1], DOORS[4], DOORS[1]], slopes: [-0.3, 0.8, 0.6] },
  ];
  const network = new Network(weights);
  for (const { sentence, candidates, slopes } of rows) {
    network.forward(sentence, candidates);
    network.backward(slopes);
  }
  const gradient = network.gradient();
  const loss = (at) =>
    rows
      .flatMap(({ sentence, candidates, slopes }) =>
        referenceScores(at, sentence, candidates).map((score, index) => score * slopes[index]),
      )
      .reduce((total, term) => total + term);

  // A move along an irregular direction checks a whole block of weights at once.
  const cuts = [
    0,
    1024 * 128,
    1781 * 128,
    ...[128, 256].map((row) => TENSORS[2].start + row * 96),
    ...TENSORS.map(({ end }) => end),
  ].sort((one, other) => one - other);
  for (const [block, end] of cuts.slice(1).entries()) {
    const direction = Float64Array.from(weights, (_, index) =>
      index >= cuts[block] && index < end ? Math.sin(index * index) : 0,
    );
    const moved = (by) => direction.map((move, index) => weights[index] + by * move);
    const expected = (loss(moved(1e-7)) - loss(moved(-1e-7))) / 2e-7;
    expect(Math.abs(expected)).toBeGreaterThan(1e-3);
    expect(direction.reduce((total, move, index) => total + move * gradient[index], 0)).toBeCloseTo(
      expected,
      4,
    );
  }
});

test("steps follow textbook Adam, also for a feature that stops occurring", () => {
  const network = new Network(weights);
  const expected = Float64Array.from(weights);
  const mean = new Float64Array(weights.length);
  const square = new Float64Array(weights.length);
  for (const [index, sentence] of ["key red", "room seven", "key blue"].entries()) {
    network.forward(sentence, DOORS);
    network.backward([1, -0.5, 0, 0.25, -0.75]);
    network.gradient().forEach((slope, at) => {
      mean[at] = 0.9 * mean[at] + 0.1 * slope;
      square[at] = 0.999 * square[at] + 0.001 * slope * slope;
      const size = Math.sqrt(square[at] / (1 - 0.999 ** (index + 1))) + 1e-8;
      expected[at] -= (0.01 * mean[at]) / (1 - 0.9 ** (index + 1)) / size;
    });
    network.step(0.01);
  }
  const stepped = network.copyWeights();
  expect(
    stepped.reduce((worst, weight, at) => Math.max(worst, Math.abs(weight - expected[at])), 0),
  ).toBeLessThan(1e-6);
  expect(network.forward("key red", DOORS)).toEqual(new Network(stepped).forward("key red", DOORS));
});

test("it takes 4,096 candidates, and refuses none or more", () => {
  const network = new Network(weights);
  const many = described(Array.from({ length: 4097 }, (_, index) => `door ${index % 64}`));
  const scores = network.forward("door 7", many.slice(1));
  expect(scores[4095]).toBeCloseTo(referenceScores(weights, "door 7", many.slice(0, 64))[0], 3);
  expect(() => network.forward("door 7", many)).toThrow(/1 to 4096 candidates, but was given 4097/);
  expect(() => network.forward("door 7", [])).toThrow(/was given 0/);
});
