// The file that a tool writes for one run, as a table with a row for each episode.

import { z } from "zod";
import { codedError, validate } from "../../io/input-error.js";
import { readTable, tableOfRecords } from "../../io/table/read-table.js";
import { numbered } from "../../io/table/records.js";
import { Table } from "../../io/table/table.js";

/** The column in which a tool numbers a task's episodes itself. */
export const EPISODE_NUMBER = "episode_id";

export interface RunFile {
  readonly table: Table;
  /** Absent for a table of the user's own. */
  readonly tool?: string;
  readonly defaultMetric?: string;
  /** The one seed from which the tool drew all its episodes. */
  readonly baseSeed?: number;
}

const name = z.union([z.string(), z.number()]);
const fields = z.record(z.string(), z.unknown());
const values = z.array(z.unknown()).optional();

const lerobotTasks = z.array(
  z.object({
    task_group: name,
    task_id: name,
    metrics: z.object({
      per_episode: z.array(fields).optional(),
      sum_rewards: values,
      max_rewards: values,
      successes: values,
    }),
  }),
);

const harnessTasks = z.array(
  z.object({
    task: name,
    episodes: z.array(
      z.object({
        episode_id: z.int(),
        metrics: fields.default({}),
        steps: z.number().optional(),
        failure_reason: z.string().nullish(),
      }),
    ),
  }),
);

function tableOfEpisodes(path: string, episodes: readonly object[]): Table {
  if (episodes.length === 0) throw codedError("invalid-table", `${path} holds no episode.`);
  return tableOfRecords(numbered(episodes, "episode"), path);
}

function lerobotRun(path: string, episodes: readonly Record<string, unknown>[]): RunFile {
  const rows = episodes.map(({ seed, ...rest }) => ({
    ...rest,
    seed: seed ?? undefined,
    return: rest.sum_reward,
  }));
  return { table: tableOfEpisodes(path, rows), tool: "LeRobot", defaultMetric: "success" };
}

/** Versions that keep no record for each episode have parallel lists, and no seeds. */
function lerobotEpisodes(path: string, tasks: unknown): Record<string, unknown>[] {
  return validate(lerobotTasks, tasks, `${path}, per_task`).flatMap(({ task_group, task_id, metrics }) => {
    const { per_episode, sum_rewards = [], max_rewards = [], successes = [] } = metrics;
    const task = `${task_group}/${task_id}`;
    const length = Math.max(sum_rewards.length, successes.length);
    const episodes =
      per_episode ??
      Array.from({ length }, (_, at) => ({
        sum_reward: sum_rewards[at],
        max_reward: max_rewards[at],
        success: successes[at],
      }));
    return episodes.map((episode) => ({ ...episode, task }));
  });
}

function harnessRun(path: string, tasks: unknown, seed: unknown): RunFile {
  const episodes = validate(harnessTasks, tasks, `${path}, tasks`).flatMap(({ task, episodes: own }) => {
    // Shards that were merged may each number their episodes from 0.
    const isNumbered = new Set(own.map(({ episode_id }) => episode_id)).size === own.length;
    return own.map(({ metrics, episode_id, ...rest }, at) => ({
      ...metrics,
      ...rest,
      task,
      [EPISODE_NUMBER]: isNumbered ? episode_id : at,
    }));
  });
  const table = tableOfEpisodes(path, episodes);
  const errors = episodes.filter(({ failure_reason }) => failure_reason).length;
  if (errors > 0)
    table.warnings.push(
      `${path}: ${errors} of ${episodes.length} episodes ended in an error, and count as failures, as in the harness.`,
    );
  const baseSeed = typeof seed === "number" ? seed : undefined;
  return { table, tool: "vla-evaluation-harness", defaultMetric: "success", baseSeed };
}

/** A monitor calls the return `r`. */
function monitorRun({ path, grid }: Table): RunFile {
  const at = grid.names.indexOf("r");
  const table = new Table(path, {
    ...grid,
    names: [...grid.names, "return"],
    scan: (visit) =>
      grid.scan(({ line, cells }) =>
        visit({ line, cells: [...grid.names.map((_, column) => cells[column]), cells[at]] }),
      ),
  });
  return { table, tool: "Stable-Baselines3" };
}

/** Recognises LeRobot's `eval_info.json`, vla-evaluation-harness's results and Stable-Baselines3's `monitor.csv`. */
export function openRunFile(path: string): RunFile {
  const table = readTable(path, /^(seed|r)$/i);
  const first = table.first();
  const has = (key: string): boolean => table.grid.names.includes(key);
  const fieldOf = (key: string): unknown => first?.cells[table.grid.names.indexOf(key)];
  const [tasks, episodes, harness] = ["per_task", "per_episode", "tasks"].map(fieldOf);
  if (["r", "l", "t"].every(has) && !has("return")) return monitorRun(table);
  if (![tasks, episodes, harness].some(Array.isArray) || table.first((row) => row.line !== first?.line))
    return { table };
  if (tasks) return lerobotRun(path, lerobotEpisodes(path, tasks));
  if (episodes) return lerobotRun(path, validate(z.array(fields), episodes, `${path}, per_episode`));
  return harnessRun(path, harness, fieldOf("seed"));
}
