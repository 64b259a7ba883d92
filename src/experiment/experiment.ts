import type { z } from "zod";
import { CONVEYOR } from "../conveyor/scene.js";
import type { Metric } from "../engine/metric.js";
import type { Batching } from "../engine/policy.js";
import { InputError, option, within } from "../io/input-error.js";
import { formatSeeds, parseSeeds, type SeedRange } from "../io/seeds.js";
import { type Arm, formatPolicy, parseArms, parsePolicy, TEACHER_POLICY } from "../loaders/arms.js";
import { defaultDeciders } from "../loaders/bundled.js";
import { type PolicyLoader, type PolicySpec, policyLoaderOf } from "../loaders/policies.js";
import { type PolicySettings, withOwnSettings } from "../loaders/policy-settings.js";
import { sceneLoaderOf } from "../loaders/scenes.js";
import { createPlan, type Plan } from "../run/result.js";
import type { Session } from "../run/session.js";
import { storedSchedule } from "../run/stored-rules.js";
import type { PlayedDelay, RequestFacts } from "../schedules/facts.js";
import { distinctSchedules, NO_WAITING_SCHEDULE, parseScheduleOrLog } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import { groupBy, TEACHER } from "../stats/rows.js";
import type { Unit } from "../stats/sample.js";
import { seenIn } from "../stats/scale.js";
import { givenPolicies, inspectSetup } from "./inspect.js";
import type { Given, SceneFacts } from "./inspect-job.js";
import { type Preflight, preflightJob, probeOfPreflight } from "./jobs.js";
import type { Setup } from "./loaded-arm.js";
import { checkShare, type Margin, resolveMetric } from "./metric.js";
import { experimentOptions } from "./options.js";

/** Options that have been checked against the scene, with their defaults filled in. */
export interface Experiment {
  readonly setup: Setup;
  readonly facts: SceneFacts;
  /** Absent when neither the scene nor the options have one. */
  readonly teacher?: PolicySpec;
  readonly arms: readonly Arm[];
  /** The schedules of the arms that have none of their own. */
  readonly schedules: readonly ScheduleSpec[];
  /** By the text of each schedule that states latencies. */
  readonly requests: Readonly<Record<string, RequestFacts | undefined>>;
  readonly seeds: SeedRange;
  readonly metric: string;
  readonly definition: Metric;
  /** As the user gave it. The definition has it in the metric's units. */
  readonly givenMargin?: Margin;
  readonly unit: Unit;
  readonly plan: Plan;
  /** By the source of each policy that plays in batches, how many seeds one holds. */
  readonly batchSizes: ReadonlyMap<string, number>;
  /** By a policy's source, the settings that it plays with unless it is given others. The arms have them already. */
  readonly ownSettings: ReadonlyMap<string, PolicySettings>;
  /** By policy, the first seed as users' code played it before the run began. */
  readonly probed: ReadonlyMap<string, Preflight>;
}

/** The scene and its timing, as a result states them. */
export interface SceneSummary {
  readonly scene: string;
  readonly timing: Setup["rules"] & Pick<SceneFacts, "tickMs" | "lag" | "periodMs">;
  /** The latencies that are played as another delay, if any is. */
  readonly delays?: readonly PlayedDelay[];
}

export function summarizeScene(experiment: Experiment): SceneSummary {
  const { setup, facts, arms, requests } = experiment;
  const { tickMs, lag, periodMs } = facts;
  const played = distinctSchedules(arms.flatMap((arm) => schedulesOf(arm, experiment)));
  const delays = played.flatMap(({ text }) => requests[text]?.delay ?? []);
  return {
    scene: setup.scene.name,
    timing: { tickMs, lag, ...(periodMs && { periodMs }), ...setup.rules },
    ...(delays.length > 0 && { delays }),
  };
}

export function schedulesOf({ schedule }: Arm, { schedules }: Experiment): readonly ScheduleSpec[] {
  return schedule ? [schedule] : schedules;
}

export function checkBaseline({ arms }: Experiment, baseline: string | undefined): void {
  const labels = arms.map(({ label }) => label);
  if (baseline === undefined || labels.includes(baseline)) return;
  throw new InputError(
    `"${baseline}" is not among the policies, which are ${labels.join(", ")}.`,
    option("baseline"),
  );
}

/**
 * Plays the first seed twice with each policy that is users' code or plays in it. That loads whatever the code loads
 * only once it plays, and where the two episodes are equal it gives the run a probe. The outputs are by policy.
 */
export async function probeCode(
  session: Session,
  setup: Setup,
  arms: readonly Arm[],
  seeds: SeedRange,
  isTask = false,
): Promise<ReadonlyMap<string, Preflight>> {
  // A server is not called before the run has begun.
  const runsCode = ({ isCode, isServer }: PolicyLoader): boolean | undefined =>
    isCode || (sceneLoaderOf(setup.scene).isCode && !isServer);
  const own = arms.flatMap(({ label: arm, policies }) =>
    policies.flatMap((policy) =>
      runsCode(policyLoaderOf(policy)) ? { setup, arm, policy, schedule: NO_WAITING_SCHEDULE, seeds } : [],
    ),
  );
  const inputs = [...groupBy(own, ({ policy }) => formatPolicy(policy)).values()].map(([first]) => first);
  const outputs = await session.run(preflightJob, inputs);
  for (const [index, { repeats, outcome }] of outputs.entries()) {
    const probe = probeOfPreflight(inputs[index], outcome);
    if (repeats)
      session.addProbe(isTask ? { ...probe, name: `${probe.name} in ${setup.scene.name}` } : probe);
  }
  return new Map(inputs.map(({ policy }, index) => [formatPolicy(policy), outputs[index]]));
}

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

/** What a command settles itself, and so stays out of its plan. */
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
  if (options.scene === CONVEYOR)
    throw new InputError(
      "The conveyor has a deadline in place of a held action, so it has its own command: tickgap conveyor.",
    );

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
  const { setup, facts, paths, batching, requests, ownSettings } = await inspectSetup(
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
    ...(!implied.schedule && { schedule: schedules.map(({ text }) => text) }),
    seeds: formatSeeds(seeds),
  };
  const plan = createPlan(command, planned, paths, folder);
  return {
    setup,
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
    probed,
  };
}
