import { expect, it } from "vitest";
import { analyze } from "../../src/commands/analyze/analyze.js";
import { scratchFile, tickgap } from "../support/cli.js";

/** For each side, whether it succeeds on episode 0 to 5 of the tasks 0 and 1. */
const SIDES = {
  "teacher@none": () => true,
  "teacher@fixed:60ms,scale=2": (task, at) => at > task,
  "mine@none": (_, at) => at !== 3,
  "mine@fixed:60ms,scale=2": (task, at) => at > 2 * task + 1,
};
const EPISODES = [0, 1, 2, 3, 4, 5];
const succeeded = (side, task) => EPISODES.map((at) => SIDES[side](task, at));

const filesOf = (write) =>
  Object.keys(SIDES).flatMap((side, number) =>
    [write(side, number)]
      .flat()
      .map(
        (content) =>
          `${side}=${scratchFile("a=b", typeof content === "string" ? content : JSON.stringify(content, null, 1))}`,
      ),
  );
const lerobot = (tasks, metricsOf) => ({
  per_task: tasks.map((task_id) => ({ task_group: "g", task_id, metrics: metricsOf(task_id) })),
  overall: {},
});
const harness = (side, tasks, kept = EPISODES) => ({
  seed: 7,
  tasks: tasks.map((task) => ({
    task: `pick ${task}`,
    episodes: kept.map((at) => ({ episode_id: at, metrics: { success: SIDES[side](task, at) }, steps: 9 })),
  })),
});
const monitor = (returns) =>
  `#{"t_start": 1.5, "env_id": "E"}\nr,l,t\r\n${returns.map((value, at) => `${Number(value)}.0,9,${at}.25\r\n`).join("")}`;

async function inOneTable(hasTasks: boolean) {
  const rows = Object.keys(SIDES).flatMap((side) =>
    [0, 1].flatMap((task) =>
      succeeded(side, task).map((value, at) =>
        [...side.split("@"), hasTasks ? at : 6 * task + at, value, hasTasks ? task : "one"].join("\t"),
      ),
    ),
  );
  return analyze({
    file: scratchFile("all", ["arm\tschedule\tseed\treturn\ttask", ...rows].join("\n")),
    margin: 0.05,
  });
}

const shuffledBy = (number, items) => (number % 2 ? [...items].reverse() : items);

it.each([
  [
    "LeRobot's lists, with tasks in any order",
    "task and position",
    (side, number) =>
      lerobot(shuffledBy(number, [0, 1]), (task) => ({
        sum_rewards: EPISODES,
        successes: succeeded(side, task),
      })),
  ],
  [
    "LeRobot's episodes, in any order",
    "task and seed",
    (side, number) =>
      lerobot([0, 1], (task) => ({
        per_episode: shuffledBy(
          number,
          succeeded(side, task).map((success, at) => ({ seed: 1000 + at, success })),
        ),
      })),
  ],
  [
    "LeRobot's one task without seeds",
    "position",
    (side) => ({
      per_episode: [0, 1]
        .flatMap((task) => succeeded(side, task))
        .map((success) => ({ seed: null, success })),
      aggregated: {},
    }),
  ],
  [
    "the harness's shards",
    "task and position",
    (side) => [harness(side, [0, 1], [1, 3, 5]), harness(side, [1, 0], [0, 2, 4])],
  ],
  ["monitors", "position", (side) => monitor([0, 1].flatMap((task) => succeeded(side, task)))],
])("splits %s as one table of those episodes", async (_, pairedBy, write) => {
  const result = await analyze({ file: filesOf(write), margin: "5%" });
  expect(result.pairedBy).toBe(pairedBy);
  expect(result.splits).toEqual((await inOneTable(pairedBy !== "position")).splits);
});

it("prints how episodes were paired, and what the files leave in doubt", async () => {
  const files = filesOf((side, number) => {
    const result = harness(side, [0, 1], number === 1 ? EPISODES.slice(1) : EPISODES);
    Object.assign(result.tasks[0].episodes[1], number === 3 && { failure_reason: "timeout" });
    return { ...result, seed: number === 2 ? 8 : 7 };
  });
  const { stdout, stderr } = await tickgap(["analyze", ...files]);
  expect(stdout).toMatch(
    /^success, 2 tasks of equal weight, with at least 5 seeds.*\nepisodes paired by task and position/ms,
  );
  expect(stderr).toMatch(/1 of 12 episodes ended in an error.*seeds 7, 8.*lacks seed pick 0 #0, pick 1 #0/s);
});

it("counts files with the same episodes as runs, and pairs by position where no seed is shared", async () => {
  const { rows, pairedBy, warnings } = await analyze({
    file: filesOf((side, number) =>
      [0, 1].map(
        (task) =>
          `seed,return\n${succeeded(side, task)
            .map((value, at) => `${10 * number + at},${value}`)
            .join("\n")}`,
      ),
    ),
  });
  expect([pairedBy, [...new Set(rows.map(({ run }) => run))]]).toEqual(["position", [0, 1]]);
  expect(warnings.join()).toMatch(/No seed is in every run.*each file counts as a run/);
});

it("names the cause of each refusal", async () => {
  const run = scratchFile("monitor.csv", monitor([1, 2]));
  const tasks = scratchFile("eval.json", JSON.stringify(harness("mine@none", [0, 1])));
  for (const [file, message] of [
    [run, /one run of Stable-Baselines3.*teacher@none=/],
    [[run, run], /say whose run each is/],
    [[`a@none=${run}`, `a@none=${run}`], /given twice/],
    [[`a@none=${run}.gone`], /Cannot read .*gone/],
    [[`a@none=${tasks}`, `a@late=${scratchFile("b", "success\n1")}`], /b does not name each episode's task/],
    [
      [`a@none=${scratchFile("c", '{"per_task": [{"task_group": "g", "task_id": 0}]}')}`],
      /c, per_task: 0.metrics/,
    ],
  ])
    await expect(analyze({ file })).rejects.toThrow(message);
});
