// Several scenes as the tasks of one experiment.

import type { z } from "zod";
import { InputError, option } from "../io/input-error.js";
import { DEFAULT_SCENE } from "../loaders/bundled.js";
import { listFlag, switchFlag, wholeFlag } from "../run/options.js";
import type { Plan } from "../run/result.js";
import type { Session } from "../run/session.js";
import { type Experiment, type SceneSummary, summarizeScene } from "./experiment.js";
import { experimentOptions, SCENE_HELP } from "./options.js";
import { prepareExperiment, USUAL_BATCH } from "./prepare.js";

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
  predict: switchFlag(
    "for reference: keep the latency, but give the policy a perfect prediction of the state",
  ),
});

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
