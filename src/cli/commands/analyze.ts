import type { Command } from "commander";
import { packagePath } from "../../io/files.js";
import { renderSplit } from "../../report/text/split.js";
import { analyze } from "../../study/analyze.js";
import { addExamples, addFlags } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  command
    .argument(
      "<file...>",
      "a table with one row for each episode, or ARM@SCHEDULE=FILE for each run of LeRobot, vla-evaluation-harness or Stable-Baselines3",
    )
    .option(
      "--metric <name>",
      "a column, or a ratio of two such as hits/shots (default: return, or a tool's success)",
    );
  addFlags(command, "margin", "lowerIsBetter", "unit", "baseline");
  command
    .option("--teacher <arm>", "the teacher's arm (default: teacher)")
    .option("--no-waiting <schedule>", "the schedule with instant answers (default: none)")
    .option("--paused <schedule>", "the schedule on which the world waits (default: paused)")
    .option("--policy <arm...>", "the arms to split (default: all)")
    .option("--schedule <name...>", "the schedules to split on (default: all that wait)")
    .option("--arm-column <name>", "who played (default: arm, policy or agent)")
    .option("--schedule-column <name>", "under what timing (default: schedule or condition)")
    .option("--seed-column <name>", "what pairs an episode across arms (default: seed)")
    .option(
      "--game-column <name>",
      "with --unit game: what seeds share when they are one game (default: game, if there is one)",
    );
  addFlags(command, "out", "json");
  addExamples(command, [`tickgap analyze ${packagePath("examples/episodes.csv")} --margin 10`]);
  // Commander takes --no-waiting for the negation of a flag --waiting.
  command.action((files: string[], { waiting, ...flags }: Flags) =>
    runCommand(
      {
        ...flags,
        file: files.length > 1 ? files : files[0],
        ...(waiting !== true && { noWaiting: waiting }),
      },
      analyze,
      renderSplit,
    ),
  );
}
