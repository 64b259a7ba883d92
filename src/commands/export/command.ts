import { plural } from "../../report/numbers.js";
import { table, type View } from "../../report/view.js";
import type { RunContext } from "../../run/context.js";
import type { Command } from "../command.js";
import { nextRun } from "../next.js";
import { type ExportOptions, type ExportResult, exportDecisions, exportOptions } from "./export.js";

function exportView({ file, decisions, arrays, plan }: ExportResult, context?: RunContext): View {
  const cells = Object.entries(arrays).map(([name, { dtype, shape }]) => [
    name,
    dtype,
    `(${shape.join(", ")})`,
  ]);
  return {
    sections: [
      { title: "Arrays", blocks: [table([["Array", "Type", "Shape"], ...cells], { textColumns: 3 })] },
    ],
    next: nextRun("split", plan, { policy: "YOUR_LEARNER.py", seeds: undefined }, context),
    findings: [
      [
        `Wrote ${plural(decisions, "decision")} to ${file}, which numpy.load reads.`,
        "Train on observation and last_decisions to give teacher_at_landing.",
      ],
    ],
  };
}

export const command: Command<ExportOptions, ExportResult> = {
  options: exportOptions,
  context: ["python", "timeout", "threads"],
  examples: ["tickgap export --schedule fixed:50ms --seeds 1..3"],
  run: exportDecisions,
  view: exportView,
};
