import { fixed, grouped, percent, plural } from "../../report/numbers.js";
import { type Cells, present, table, type View } from "../../report/view.js";
import type { RunContext } from "../../run/context.js";
import { nextRun } from "../next.js";
import { modelPathOf } from "./out.js";
import type { TrainResult } from "./train.js";

function roundCells({ rounds, hindsight }: TrainResult): Cells {
  return [
    ["", "schedule", "seeds", "rows", "disagreement in play", "agreement after"],
    ...rounds.map(({ kind, schedule, seeds, rows, disagreement, agreement }, index) => [
      { demonstrations: "teacher", dagger: `DAgger round ${index}`, "volume-control": "teacher instead" }[
        kind
      ],
      schedule,
      seeds,
      grouped(rows),
      kind === "dagger" || hindsight ? percent(disagreement) : "–",
      agreement === null ? "–" : percent(agreement),
    ]),
  ];
}

function validationCells({ validation, temperature, bestStep, steps }: TrainResult): Cells {
  return [
    ["agreement with the teacher", percent(validation.agreement)],
    ["Brier score", fixed(validation.brier, 4)],
    ["temperature", fixed(temperature, 2)],
    ["best step", `${grouped(bestStep)} of ${grouped(steps)}`],
  ];
}

function thresholdCells({ validation }: TrainResult): Cells {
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

export function trainView(result: TrainResult, context?: RunContext): View {
  const { scene, parameters, sentence, trainingSeed, validation, examples, seeds, sha256 } = result;
  const rows = `${grouped(examples.validation)} validation rows`;
  const blocks = [
    table(roundCells(result), { caption: "Games", textColumns: 3 }),
    table(validationCells(result), { caption: `On ${rows}`, headRows: 0 }),
    table(thresholdCells(result), { caption: "If it handed off every row under a confidence" }),
    `It has seen seeds ${seeds}, so evaluate it on others. Its file's SHA-256 is ${sha256}.`,
  ];
  return {
    facts: [
      `${scene}: a decider of ${grouped(parameters)} parameters on the ${sentence} sentence${result.hindsight ? ` and its last ${plural(result.hindsight.lastDecisions, "decision")}` : ""}, training seed ${trainingSeed}`,
    ],
    summary: [blocks[0]],
    sections: [{ title: "Training", blocks }],
    next:
      context?.out === undefined
        ? undefined
        : nextRun("split", result.plan, { policy: modelPathOf(context.out), seeds: undefined }, context),
    findings: [
      present(
        `The decider agrees with ${result.hindsight?.labels === "landing" ? "what its teacher does where the decision lands" : "its teacher"} on ${percent(validation.agreement)} of ${rows}.`,
        "High agreement does not guarantee a good score in real time, so play it to find out.",
      ),
      ...(context
        ? [
            [
              context.out
                ? `Saved ${modelPathOf(context.out)}.`
                : "The model was not saved. Add --out model.safetensors to keep it.",
            ],
          ]
        : []),
    ],
  };
}
