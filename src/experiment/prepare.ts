// From options to an experiment.

import type { z } from "zod";
import type { Batching } from "../engine/policy.js";
import { InputError, option, within } from "../io/input-error.js";
import { formatSeeds, parseSeeds } from "../io/seeds.js";
import { parseArms, parsePolicy, TEACHER_POLICY } from "../loaders/arms.js";
import { defaultDeciders } from "../loaders/bundled.js";
import type { PolicySpec } from "../loaders/policies.js";
import { withOwnSettings } from "../loaders/policy-settings.js";
import { createPlan } from "../run/result.js";
import type { Session } from "../run/session.js";
import { storedSchedule } from "../run/stored-rules.js";
import { distinctSchedules, parseScheduleOrLog } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import { TEACHER } from "../stats/rows.js";
import { seenIn } from "../stats/scale.js";
import { BUNDLED_WORLDS } from "../worlds/entries.js";
import type { Experiment } from "./experiment.js";
import { probeCode } from "./first-seed.js";
import { givenPolicies, inspectSetup } from "./inspect.js";
import type { Given } from "./inspect-job.js";
import { checkShare, resolveMetric } from "./metric.js";
import { experimentOptions } from "./options.js";

type Checked = z.output<typeof experimentOptions> & { readonly batch?: number };

export const USUAL_BATCH = 100;

function batchSizesOf(
  batching: ReadonlyMap<string, Batching>,
  given: number | undefined,
): Map<string, number> {
  if (given !== undefined && given > 1 && batching.size === 0)
    throw new InputError(
      "no policy here takes batches. Those that do are a Python scene's policies that define policy_batch(observations) or are a Stable-Baselines3 model without state, and System One servers on other scenes, with no hold=, stale=, queue= or memory=.",
      option("batch"),
    );
  return new Map(
    [...batching].flatMap(([source, when]) =>
      given !== undefined || when === "always" ? [[source, given ?? USUAL_BATCH]] : [],
    ),
  );
}

/** Choices that a command makes itself, and that are therefore not stored in its plan. */
interface Implied extends Partial<Pick<Checked, "policy" | "schedule">> {
  /** Set where the teacher does not play, unless it is among the policies. */
  readonly leavesTeacherOut?: boolean;
  /** Set where the scene is one of a suite. */
  readonly isTask?: boolean;
}

/** Reads, loads and checks all that the options name. Further options, of the command's own, go into the plan as they are. */
export async function prepareExperiment(
  session: Session,
  command: string,
  given: Partial<Checked>,
  implied: Implied = {},
): Promise<Experiment> {
  const { folder } = session;
  const options = { ...experimentOptions.parse({}), ...given, ...implied };
  const refusal = BUNDLED_WORLDS.get(options.scene)?.refusal;
  if (refusal) throw new InputError(refusal);

  const seeds = parseSeeds(options.seeds);
  const asPlayed = (spec: ScheduleSpec): ScheduleSpec => (session.isStoredWork ? storedSchedule(spec) : spec);
  const stated = options.schedule.map((text, item): Given<ScheduleSpec> => {
    const where = { option: "schedule", item };
    return [within(where, () => asPlayed(parseScheduleOrLog(text, folder))), where];
  });
  const schedules = distinctSchedules(stated.map(([spec]) => spec));
  const { policy = defaultDeciders(options.scene), teacher: teacherText } = options;
  const ownTeacher =
    teacherText === undefined ? undefined : within(option("teacher"), () => parsePolicy(teacherText, folder));
  const givenArms = parseArms(policy, folder).map((arm) => ({
    ...arm,
    ...(arm.schedule && { schedule: asPlayed(arm.schedule) }),
    policies: arm.policies.map((spec) =>
      ownTeacher && spec.source === TEACHER ? { ...spec, ...ownTeacher } : spec,
    ),
  }));
  const { setup, facts, paths, batching, requests, ownSettings, learntSeeds } = await inspectSetup(
    session,
    options,
    {
      policies: [
        ...(ownTeacher ? [[ownTeacher, option("teacher")] as const] : []),
        ...givenPolicies(givenArms),
      ],
      schedules: stated.concat(
        givenArms.flatMap(({ label, schedule }) =>
          schedule ? [[schedule, { option: "policy", item: label }] as const] : [],
        ),
      ),
    },
    seeds,
  );
  const settled = (spec: PolicySpec): PolicySpec => withOwnSettings(spec, ownSettings.get(spec.source));
  const arms = givenArms.map((arm) => ({ ...arm, policies: arm.policies.map(settled) }));
  if (arms.length === 0)
    throw new InputError(`${options.scene} has no bundled decider. Name a policy with --policy.`);

  const teacher = ownTeacher ? settled(ownTeacher) : facts.hasTeacher ? TEACHER_POLICY : undefined;
  const chosen = resolveMetric(facts.metrics, options);
  const teaching = teacher && !implied.leavesTeacherOut ? [{ label: TEACHER, policies: [teacher] }] : [];
  const probed = await probeCode(session, setup, [...teaching, ...arms], seeds, implied.isTask);
  // A first episode often shows that a percentage is out of place, long before the last does.
  const firstRows = [...probed.values()].map(({ outcome }) => outcome);
  checkShare(chosen.definition, options.margin, seenIn(firstRows, chosen.definition));

  if (facts.lanes && given.batch !== undefined)
    throw new InputError(
      `${options.scene} is a vector scene, and so plays ${facts.lanes} episodes at once.`,
      option("batch"),
    );
  const batchSizes = facts.lanes ? new Map<string, number>() : batchSizesOf(batching, given.batch);
  const planned = {
    ...given,
    // A batch's size changes a network's last bits.
    ...(batchSizes.size > 0 && { batch: given.batch ?? USUAL_BATCH }),
    ...(!implied.policy && { policy }),
    ...(!implied.schedule && {
      schedule: schedules.map(({ text, labelled }) => (labelled ? `${text}=${labelled}` : text)),
    }),
    seeds: formatSeeds(seeds),
  };
  const plan = createPlan(command, planned, paths, folder);
  return {
    setup,
    task: implied.isTask ? setup.scene.name : undefined,
    facts,
    teacher,
    arms,
    schedules,
    requests,
    seeds,
    ...chosen,
    givenMargin: options.margin,
    unit: options.unit,
    plan,
    batchSizes,
    ownSettings,
    learntSeeds,
    probed,
  };
}
