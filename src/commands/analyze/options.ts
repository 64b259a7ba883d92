import { z } from "zod";
import { baselineOption, metricOptions } from "../../experiment/options.js";
import { argument, flag, listOption, textOption } from "../../run/options.js";

const name = textOption.optional();

export const analyzeOptions = z.strictObject({
  file: argument(
    "<file...>",
    "a table with one row for each episode, or ARM@SCHEDULE=FILE for each run of LeRobot, vla-evaluation-harness or Stable-Baselines3",
    listOption,
  ),
  ...metricOptions.shape,
  metric: flag(
    "<name>",
    "a column, or a ratio of two such as hits/shots (default: return, or a tool's success)",
    name,
  ),
  baseline: baselineOption,
  teacher: flag("<arm>", "the teacher's arm (default: teacher)", name),
  noWaiting: flag("<schedule>", "the schedule with instant answers (default: none)", name),
  paused: flag("<schedule>", "the schedule on which the world waits (default: paused)", name),
  policy: flag("<arm...>", "the arms to split (default: all but the teacher)", listOption.optional()),
  schedule: flag("<name...>", "the schedules to split on (default: all that wait)", listOption.optional()),
  armColumn: flag("<name>", "who played (default: arm, policy or agent)", name),
  scheduleColumn: flag("<name>", "under what timing (default: schedule or condition)", name),
  seedColumn: flag("<name>", "what pairs an episode across arms (default: seed)", name),
  gameColumn: flag(
    "<name>",
    "with --unit game: what seeds share when they are one game (default: game, if there is one)",
    name,
  ),
});

export type AnalyzeOptions = z.input<typeof analyzeOptions>;
export type EpisodeColumns = Pick<AnalyzeOptions, `${"arm" | "schedule" | "seed" | "game"}Column`>;
