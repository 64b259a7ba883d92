import type { TrainResult } from "../../study/train.js";
import { fixed, grouped, percent } from "../numbers.js";
import { blocks, table } from "./layout.js";

export function describeTraining({ scene, parameters, sentence, trainingSeed }: TrainResult): string {
  return `${scene}: a decider of ${grouped(parameters)} parameters on the ${sentence} sentence, training seed ${trainingSeed}`;
}

export function roundCells({ rounds }: TrainResult): string[][] {
  return [
    ["", "schedule", "seeds", "rows", "disagreement in play", "agreement after"],
    ...rounds.map(({ kind, schedule, seeds, rows, disagreement, agreement }, index) => [
      { demonstrations: "teacher", dagger: `DAgger round ${index}`, "volume-control": "teacher instead" }[
        kind
      ],
      schedule,
      seeds,
      grouped(rows),
      kind === "dagger" ? percent(disagreement) : "–",
      agreement === null ? "–" : percent(agreement),
    ]),
  ];
}

export function validationCells({ validation, temperature, bestStep, steps }: TrainResult): string[][] {
  return [
    ["agreement with the teacher", percent(validation.agreement)],
    ["Brier score", fixed(validation.brier, 4)],
    ["temperature", fixed(temperature, 2)],
    ["best step", `${grouped(bestStep)} of ${grouped(steps)}`],
  ];
}

export function thresholdCells({ validation }: TrainResult): string[][] {
  return [
    ["confidence", "automated", "agreement", "handed off"],
    ...validation.thresholds.map(({ threshold, automated, agreement }) => [
      threshold === 0 ? "any" : `≥ ${threshold}`,
      percent(automated),
      percent(agreement),
      percent(1 - automated),
    ]),
  ];
}

/** `modelPath` is where the model was saved, if anywhere. */
export function renderTrain(result: TrainResult, modelPath?: string): string {
  return blocks(
    describeTraining(result),
    `Games\n${table(roundCells(result), 3)}`,
    `On ${grouped(result.examples.validation)} validation rows\n${table(validationCells(result))}`,
    `If it handed off every row under a confidence\n${table(thresholdCells(result))}`,
    modelPath === undefined
      ? "The model was not saved. Add --out model.safetensors to keep it."
      : `Saved ${modelPath}. Agreement is not skill on the clock, so give it to --policy and measure that.`,
  );
}
