import fc from "fast-check";
import { expect, test } from "vitest";
import { BestStep } from "../../src/decider/best-step.js";
import { mergeRepeats } from "../../src/decider/examples.js";
import { assess } from "../../src/decider/held-out.js";
import { Network } from "../../src/decider/network.js";
import { doorExamples, livelyModel } from "./support.js";

test("dropping checkpoints early finds the one that scoring every row finds", () => {
  const validation = mergeRepeats(doorExamples(60, 0.2));
  const all = Array.from({ length: 30 }, (_, step) => {
    const { weights } = livelyModel(step);
    return { step, weights, brier: assess(new Network(weights), validation, 1).brier };
  });
  fc.assert(
    fc.property(fc.shuffledSubarray(all, { minLength: 1 }), (checkpoints) => {
      const search = new BestStep(validation, all[0]);
      for (const checkpoint of checkpoints) search.offer(checkpoint);
      expect(all[search.find().step].brier).toBe(Math.min(...checkpoints.map(({ brier }) => brier)));
    }),
    { numRuns: 30 },
  );
});
