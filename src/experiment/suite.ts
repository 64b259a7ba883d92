// Several scenes as the tasks of one experiment.

import type { z } from "zod";
import { InputError, option } from "../io/input-error.js";
import { DEFAULT_SCENE } from "../loaders/bundled.js";
import { listFlag, switchFlag, wholeFlag } from "../run/options.js";
import type { Plan } from "../run/result.js";
import type { Session } from "../run/session.js";
import type { EpisodeRow } from "../stats/rows.js";
import type { Cell } from "./cell-rows.js";
import { playCells } from "./cells.js";
import {
  type Experiment,
  prepareExperiment,
  type SceneSummary,
  summarizeScene,
  USUAL_BATCH,
} from "./experiment.js";
import { playIdle, withIdling } from "./floor.js";
import { experimentOptions, SCENE_HELP } from "./options.js";

/** An experiment for each task. They differ in their scenes alone. */
export type Suite = readonly Experiment[];

export const suiteOptions = experimentOptions.extend({
  scene: listFlag("<scene...>", `${SCENE_HELP}; several make a suite of tasks`).default([DEFAULT_SCENE]),
  batch: wholeFlag(
    "<count>",
    `episodes for each call of a policy_batch (default: ${USUAL_BATCH}) or a Stable-Baselines3 model, or calls to a server at once`,
    1,
    4096,
  ),
  predict: switchFlag("an ideal: answers land as late, but each sees as fresh a state as with no waiting"),
});

/** With one scene, its rows and plan know of no task. */
export function withTask(suite: Suite, { setup }: Experiment, rows: EpisodeRow[]): EpisodeRow[] {
  return suite.length > 1 ? rows.map((row) => ({ ...row, task: setup.scene.name })) : rows;
}

export async function prepareSuite(
  session: Session,
  command: string,
  options: z.output<typeof suiteOptions>,
  leavesTeacherOut = false,
): Promise<{ suite: Suite; plan: Plan }> {
  const scenes = [...new Set(options.scene)];
  const suite: Experiment[] = [];
  for (const scene of scenes)
    suite.push(
      await prepareExperiment(
        session,
        command,
        { ...options, scene },
        { isTask: scenes.length > 1, leavesTeacherOut },
      ),
    );
  const [first] = suite;
  const likeness = ({ metric, definition, teacher, arms }: Experiment): string[] => [
    `the metric ${metric} as ${JSON.stringify(definition)}`,
    teacher ? "a teacher" : "no teacher",
    `the policies ${arms.map(({ label }) => label).join(", ")}`,
  ];
  for (const other of suite) {
    const at = likeness(other).findIndex((words, index) => words !== likeness(first)[index]);
    if (at < 0) continue;
    throw new InputError(
      `tasks are scored together, but ${scenes[0]} has ${likeness(first)[at]} and ${other.setup.scene.name} has ${likeness(other)[at]}. ` +
        "Give --metric, --margin, --teacher and --policy that hold for all.",
      option("scene"),
    );
  }
  const files = Object.assign({}, ...suite.map(({ plan }) => plan.files));
  return {
    suite,
    plan:
      suite.length > 1
        ? { ...first.plan, options: { ...first.plan.options, scene: scenes }, files }
        : first.plan,
  };
}

/** The timing is that of the first task. */
export function summarizeSuite(suite: Suite): SceneSummary {
  return { ...summarizeScene(suite[0]), scene: suite.map(({ setup }) => setup.scene.name).join(", ") };
}

function rowsOfTask({ setup: { scene } }: Experiment, rows: readonly EpisodeRow[]): EpisodeRow[] {
  return rows.filter(({ task = scene.name }) => task === scene.name);
}

/** Plays idling in every task, and gives its counts to the rows on the schedule that stands for no waiting. */
export async function withIdlingInSuite(
  session: Session,
  suite: Suite,
  rows: readonly EpisodeRow[],
  noWaiting: string,
): Promise<EpisodeRow[]> {
  const tasks: EpisodeRow[][] = [];
  for (const task of suite) {
    const own = rowsOfTask(task, rows);
    tasks.push(withIdling(task, own, await playIdle(session, task, own, noWaiting), noWaiting));
  }
  return tasks.flat();
}

/** Plays further cells in every task. `earlier` rows say which seeds are one game. */
export async function playInSuite(
  session: Session,
  suite: Suite,
  cells: readonly Cell[],
  earlier: readonly EpisodeRow[],
): Promise<EpisodeRow[]> {
  const played: EpisodeRow[][] = [];
  for (const task of suite) {
    const own = rowsOfTask(task, earlier);
    const { rows } = await playCells(
      session,
      task,
      cells,
      new Map(own.map(({ seed, game }) => [seed, game])),
    );
    played.push(withTask(suite, task, rows));
  }
  return played.flat();
}
