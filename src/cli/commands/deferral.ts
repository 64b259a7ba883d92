import type { Command } from "commander";
import { renderDeferral } from "../../report/text/deferral.js";
import { deferral } from "../../study/deferral.js";
import { addExamples, addFlags, RUN_FLAGS, TIMING_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";
import { addThinkerFlags, KEY_NOTE } from "../thinker-flags.js";

export function define(command: Command): void {
  command
    .argument("[files...]", "actors' answers, as tables or JSON lines")
    .option("--questions <file>", "a test set that gives each question's game, category and options")
    .option(
      "--kind <kind>",
      "the kind of question to analyse, where records have several (default: command)",
    );
  addThinkerFlags(command, "a file of a thinker's answers");
  addFlags(command, "scene", "policy", "teacher", "schedule", "seeds").option(
    "--per-game <count>",
    "states to draw from each game (default: 6)",
  );
  addFlags(command, "unit", ...TIMING_FLAGS, ...RUN_FLAGS);
  addExamples(
    command,
    ["tickgap deferral --seeds 1..30 --per-game 20 --error-rate 10% --out asked"],
    "A table needs the columns confidence and correct, and may have thinker_correct, game, category and index.\n" +
      "With no files, each --policy and the thinker are asked about states from --scene, in fixed and in\n" +
      `shuffled option order, and --out keeps answers.jsonl.\n${KEY_NOTE}`,
  );
  command.action((files: string[], flags: Flags) =>
    runCommand({ ...flags, ...(files.length > 0 && { files }) }, deferral, renderDeferral),
  );
}
