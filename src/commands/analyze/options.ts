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
  noWaiting: textFlag("<schedule>", "the name of the zero-latency schedule (default: none)"),
  paused: textFlag("<schedule>", "the name of the paused schedule (default: paused)"),
  policy: listFlag("<arm...>", "the policies to split (default: all but the teacher)"),
  schedule: listFlag("<name...>", "the schedules to split on (default: all with latency)"),
  armColumn: textFlag("<name>", "the column that names the policy (default: arm, policy or agent)"),
  scheduleColumn: textFlag("<name>", "the column that names the schedule (default: schedule or condition)"),
  seedColumn: textFlag("<name>", "the column that pairs episodes across policies (default: seed)"),
  taskColumn: textFlag(
    "<name>",
    "the column that names a suite's task, or none (default: task, if there is one)",
  ),
  gameColumn: textFlag(
    "<name>",
    "with --unit game: the column that marks seeds with equal episodes (default: game, if there is one)",
  ),
});

export type AnalyzeOptions = z.input<typeof analyzeOptions>;
export type EpisodeColumns = Pick<AnalyzeOptions, `${"arm" | "schedule" | "seed" | "task" | "game"}Column`>;
