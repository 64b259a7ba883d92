import type { TrainingRound, TrainResult } from "../../study/train.js";
import { fixed, grouped, percent } from "../numbers.js";
import { blocks, table } from "./layout.js";

function roundRow(
  { kind, schedule, seeds, rows, disagreement, agreement }: TrainingRound,
  index: number,
): string[] {
  const names = {
    demonstrations: "teacher",
    dagger: `DAgger round ${index}`,
    "volume-control": "teacher, in their place",
  };
  return [
    names[kind],
    schedule,
    seeds,
    grouped(rows),
    kind === "dagger" ? percent(disagreement) : "–",
    agreement === null ? "–" : percent(agreement),
  ];
}

/** `modelPath` is where the model was saved, if anywhere. */
export function renderTrain(result: TrainResult, modelPath?: string): string {
  const { scene, sentence, parameters, trainingSeed, examples, validation } = result;
  const rounds = [
    ["", "schedule", "seeds", "rows", "disagreement in play", "agreement after"],
    ...result.rounds.map(roundRow),
  ];
  const quality = [
    ["agreement with the teacher", percent(validation.agreement)],
    ["Brier score", fixed(validation.brier, 4)],
    ["temperature", fixed(result.temperature, 2)],
    ["best step", `${grouped(result.bestStep)} of ${grouped(result.steps)}`],
  ];
  const thresholds = validation.thresholds.map(({ threshold, automated, agreement }) => [
    threshold === 0 ? "any" : `≥ ${threshold}`,
    percent(automated),
    percent(agreement),
    percent(1 - automated),
  ]);
  return blocks(
    `${scene}: a decider of ${grouped(parameters)} parameters on the ${sentence} sentence, training seed ${trainingSeed}`,
    `Games\n${table(rounds, 3)}`,
    `On ${grouped(examples.validation)} validation rows\n${table(quality)}`,
    `If it handed off every row under a confidence\n${table([["confidence", "automated", "agreement", "handed off"], ...thresholds])}`,
    modelPath === undefined
      ? "The model was not saved. Add --out model.safetensors to keep it."
      : `Saved ${modelPath}. Agreement is not skill on the clock: measure that with tickgap split.`,
  );
}
