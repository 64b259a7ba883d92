import type { Experiment } from "../../experiment/experiment.js";
import { InputError, option } from "../../io/input-error.js";
import { formatPolicy, needsEmulator } from "../../loaders/arms.js";
import { timingOf } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { NO_WAITING, TEACHER } from "../../stats/rows.js";
import type { Entrant } from "../../stats/runs.js";
import type { LivePlayer } from "./job.js";

/** One of the arms that take turns on the wall clock. */
export interface LiveArm extends Entrant {
  /** Such as `T0`, `S-original` or `D-original`. It is unique, and fit for a file's name. */
  readonly name: string;
  readonly player: LivePlayer;
  /** Set where the label stands for several policies. */
  readonly model?: string;
}

const MAX_NAME_LENGTH = 60;

function checkImposed(impose: ScheduleSpec, { facts }: Experiment): void {
  const { lag, inflight = 1 } = timingOf(impose, facts);
  if (lag !== facts.lag) {
    throw new InputError(
      `${impose.text} needs an environment that pauses for the policy, which live play never does.`,
      option("impose"),
    );
  }
  if (inflight > 1)
    throw new InputError("live play makes one call at a time, so it takes no inflight=.", option("impose"));
}

/** Letter case is ignored, as some file systems do. */
export function withFileNames<Named extends { readonly name: string }>(arms: readonly Named[]): Named[] {
  const taken = new Set<string>();
  return arms.map((arm) => {
    const plain = arm.name.replace(/[^\w.-]+/g, "_").slice(0, MAX_NAME_LENGTH);
    let name = plain;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${plain}-${copy}`;
    taken.add(name.toLowerCase());
    return { ...arm, name };
  });
}

/**
 * T0, and for each policy S and D; and each policy's place in the rows. With an imposed schedule all policies share
 * one S, which waits without calling any of them.
 */
export function planArms(
  experiment: Experiment,
  impose?: ScheduleSpec,
): { arms: LiveArm[]; policies: Entrant[] } {
  const { teacher, setup } = experiment;
  if (!teacher) throw new InputError(`${setup.scene.name} has no teacher. Name one with --teacher.`);
  const { periodMs, onSkip = "repeat" } = experiment.facts;
  if (periodMs !== undefined || onSkip !== "repeat")
    throw new InputError(
      `${setup.scene.name} declares a period or a waiting rule, but live play asks on every tick and repeats the last action.`,
    );
  const specs = [teacher, ...experiment.arms.flatMap(({ policies }) => policies)];
  if (specs.some(needsEmulator) || experiment.arms.some(({ schedule }) => schedule)) {
    throw new InputError(
      "clients, hold=, stale= and @SCHEDULE are played live only in a Python scene, by its controller.",
      option("policy"),
    );
  }
  const scheduleOf = (label: string): string =>
    impose === undefined ? `live:${label}` : `imposed:${impose.text}`;
  const arms: LiveArm[] = [{ name: "T0", arm: TEACHER, schedule: NO_WAITING, player: { policy: teacher } }];
  if (impose !== undefined) {
    checkImposed(impose, experiment);
    arms.push({
      name: "S",
      arm: TEACHER,
      schedule: scheduleOf(TEACHER),
      player: { policy: teacher, impose },
    });
  }
  for (const { label, policies } of experiment.arms) {
    const schedule = scheduleOf(label);
    for (const policy of policies) {
      if (impose === undefined) {
        const player = { policy: teacher, ...(label !== TEACHER && { waitsFor: policy }) };
        arms.push({ name: `S-${label}`, arm: TEACHER, schedule, player });
      }
      const model = policies.length > 1 ? formatPolicy(policy) : undefined;
      if (label !== TEACHER)
        arms.push({ name: `D-${label}`, arm: label, schedule, player: { policy, impose }, model });
    }
  }
  return {
    arms: withFileNames(arms),
    policies: experiment.arms.map(({ label }) => ({ arm: label, schedule: scheduleOf(label) })),
  };
}
