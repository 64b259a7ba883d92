import type { z } from "zod";
import { type Arm, parseArms, parsePolicy } from "../../catalog/arms.js";
import { checkShare, type Margin } from "../../catalog/margin.js";
import { resolveMetric } from "../../catalog/metrics.js";
import { DEFAULT_SCHEDULE, scheduleFile, withKind } from "../../catalog/schedule-spec.js";
import { bundledDeciders, fileOf, type PolicySpec } from "../../catalog/specs.js";
import { CONVEYOR } from "../../conveyor/scene.js";
import type { Metric } from "../../engine/metric.js";
import { InputError } from "../../io/input-error.js";
import { formatSeeds, parseSeeds, type SeedRange, seedsOverlap } from "../../io/seeds.js";
import { TEACHER } from "../../stats/rows.js";
import type { Unit } from "../../stats/sample.js";
import { seenIn } from "../../stats/scale.js";
import type { InspectJob, SceneFacts } from "../jobs/inspect.js";
import type { RehearseJob } from "../jobs/rehearse.js";
import { createPlan, type Plan, pathsOf } from "../run/plan.js";
import type { Session } from "../run/session.js";
import type { experimentOptions } from "./options.js";
import { probeCode } from "./probes.js";
import { type Setup, setupOf } from "./setup.js";

/** Options that have been checked against the scene, with their defaults filled in. */
export interface Experiment {
  readonly setup: Setup;
  readonly facts: SceneFacts;
  /** Absent when neither the scene nor the options have one. */
  readonly teacher?: PolicySpec;
  readonly arms: readonly Arm[];
  /** The schedules of the arms that have none of their own. */
  readonly schedules: readonly string[];
  readonly seeds: SeedRange;
  readonly metric: string;
  readonly definition: Metric;
  /** As the user gave it. The definition has it in the metric's units. */
  readonly givenMargin?: Margin;
  readonly unit: Unit;
  readonly plan: Plan;
  /** By policy, the first seed as users' code played it before the run began. */
  readonly probed: ReadonlyMap<string, RehearseJob["output"]>;
}

/** The scene and its timing, as a result states them. */
export interface SceneSummary {
  readonly scene: string;
  readonly timing: Setup["rules"] & { readonly tickMs: number; readonly lag: number };
}

export function summarizeScene({ setup, facts }: Experiment): SceneSummary {
  return { scene: setup.scene.name, timing: { tickMs: facts.tickMs, lag: facts.lag, ...setup.rules } };
}

/** Where each decider's file is, by its name. A decider that has learnt from the evaluation seeds is refused. */
export function modelPaths(
  policies: readonly PolicySpec[],
  models: InspectJob["output"]["models"],
  seeds: SeedRange,
): Record<string, string> {
  const paths = policies.flatMap(({ source }, index) => {
    const model = models[index];
    const seen = model?.trainedOn.find((range) => seedsOverlap(range, seeds));
    if (seen) {
      throw new InputError(
        `--seeds: ${source} was trained on seeds ${formatSeeds(seen)}, which overlap ` +
          `${formatSeeds(seeds)}. Evaluate it on others.`,
      );
    }
    return model ? [[source, model.path]] : [];
  });
  return Object.fromEntries(paths);
}

/** Loads and checks all that the options name. Further options, of the command's own, go into the plan as they are. */
export async function prepareExperiment(
  session: Session,
  command: string,
  options: z.output<typeof experimentOptions>,
): Promise<Experiment> {
  if (options.scene === CONVEYOR && command !== "train") {
    throw new InputError(
      "The conveyor has a deadline in place of a held action, so it has its own command: tickgap conveyor.",
    );
  }
  const setup = setupOf(options);
  const seeds = parseSeeds(options.seeds);
  const { policy = bundledDeciders(options.scene), schedule = [DEFAULT_SCHEDULE], ...others } = options;
  const schedules = [...new Set(schedule.map((spec) => withKind(spec, session.folder)))];
  const ownTeacher = options.teacher === undefined ? undefined : parsePolicy(options.teacher);
  const arms = parseArms(policy, session.folder).map((arm) => ({
    ...arm,
    policies: arm.policies.map((spec) =>
      ownTeacher && spec.source === TEACHER ? { ...spec, ...ownTeacher } : spec,
    ),
  }));
  const policies = [...(ownTeacher ? [ownTeacher] : []), ...arms.flatMap((arm) => arm.policies)];
  const allSchedules = [...schedules, ...arms.flatMap((arm) => arm.schedule ?? [])];
  const [{ facts, models, notes }] = await session.run<InspectJob>("inspect", [
    { scene: setup.scene, policies, schedules: allSchedules },
  ]);
  session.note(...notes);
  if (arms.length === 0)
    throw new InputError(`${options.scene} has no bundled decider. Name a policy with --policy.`);

  const named = [options.scene, ...policies.map(({ source }) => source)].map(fileOf);
  const paths = {
    ...pathsOf([...named, ...allSchedules.map(scheduleFile)]),
    ...modelPaths(policies, models, seeds),
  };

  const teacher = ownTeacher ?? (facts.hasTeacher ? { source: TEACHER } : undefined);
  const players = [
    ...(teacher && (command !== "play" || options.unit === "game")
      ? [{ arm: TEACHER, policy: teacher }]
      : []),
    ...arms.flatMap(({ label, policies }) => policies.map((policy) => ({ arm: label, policy }))),
  ];

  const chosen = resolveMetric(facts.metrics, options);
  const probed = await probeCode(session, setup, players, seeds);
  // A first episode often shows that a percentage is out of place, long before the last does.
  const firstRows = [...probed.values()].map(({ outcome }) => outcome);
  checkShare(chosen.definition, options.margin, seenIn(firstRows, chosen.definition));

  return {
    setup,
    facts,
    teacher,
    arms,
    schedules,
    seeds,
    ...chosen,
    givenMargin: options.margin,
    unit: options.unit,
    plan: createPlan(
      command,
      { ...others, policy, schedule: schedules, seeds: formatSeeds(seeds) },
      paths,
      session.folder,
    ),
    probed,
  };
}
