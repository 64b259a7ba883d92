import { z } from "zod";
import { baselineOption, metricOptions } from "../../experiment/options.js";
import { argument, listFlag, listOption, textFlag } from "../../run/options.js";
import { requireOption } from "../requirements.js";

export const analyzeOptions = z.strictObject({
  file: argument(
    "<file...>",
    "a table with one row for each episode, or ARM@SCHEDULE=FILE for each run of LeRobot, vla-evaluation-harness or Stable-Baselines3",
    listOption,
  ),
  ...metricOptions.shape,
  metric: textFlag(
    "<name>",
    "a column, or a ratio of two such as hits/shots (default: return, or a tool's success)",
  ),
  baseline: baselineOption,
  require: requireOption,
  teacher: textFlag("<arm>", "the teacher's arm (default: teacher)"),
  noWaiting: textFlag("<schedule>", "the schedule with instant answers (default: none)"),
  paused: textFlag("<schedule>", "the schedule on which the world waits (default: paused)"),
  policy: listFlag("<arm...>", "the arms to split (default: all but the teacher)"),
  schedule: listFlag("<name...>", "the schedules to split on (default: all that wait)"),
  armColumn: textFlag("<name>", "who played (default: arm, policy or agent)"),
  scheduleColumn: textFlag("<name>", "under what timing (default: schedule or condition)"),
  seedColumn: textFlag("<name>", "what pairs an episode across arms (default: seed)"),
  taskColumn: textFlag("<name>", "which task of a suite it was, or none (default: task, if there is one)"),
  gameColumn: textFlag(
    "<name>",
    "with --unit game: what seeds share when they are one game (default: game, if there is one)",
  ),
});

export type AnalyzeOptions = z.input<typeof analyzeOptions>;
export type EpisodeColumns = Pick<AnalyzeOptions, `${"arm" | "schedule" | "seed" | "task" | "game"}Column`>;
