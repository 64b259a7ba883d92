import type { TrainResult } from "../../../study/train.js";
import { grouped, percent } from "../../numbers.js";
import { describeTraining, roundCells, thresholdCells, validationCells } from "../../text/train.js";
import { type Page, table } from "../parts.js";

export function trainPage(result: TrainResult): Page {
  const { validation, examples, seeds, sha256 } = result;
  return {
    findings: [
      `The decider agrees with its teacher on ${percent(validation.agreement)} of ${grouped(examples.validation)} validation rows; ` +
        "agreement is not skill on the clock, so measure that with tickgap split.",
    ],
    facts: `${describeTraining(result)}\nIt has seen seeds ${seeds}, so evaluate it on others. Its file's SHA-256 is ${sha256}.`,
    sections: [
      {
        title: "Training",
        parts: [
          table(roundCells(result), { caption: "Games", textColumns: 3 }),
          table(validationCells(result), { caption: "On validation", headRows: 0 }),
          table(thresholdCells(result), { caption: "If it handed off every row under a confidence" }),
        ],
      },
    ],
  };
}
