import { Client, type ControlRules } from "../emulator/client.js";
import { gapTicks } from "../emulator/gaps.js";
import { retrace, type Step } from "../emulator/retrace.js";
import type { PlayOptions, RunOutcome, SceneRunner } from "../emulator/scene-runner.js";
import type { Schedule } from "../emulator/timeline.js";
import { createSchedule, type Timing } from "../emulator/timeline.js";
import type { Policy } from "../engine/policy.js";
import type { Scene } from "../engine/scene.js";
import { lagOf, periodTicksOf } from "../engine/scene.js";
import { codedError, InputError, messageOf, option, specificCodeOf } from "../io/input-error.js";
import { parseDurationMs } from "../io/quantities.js";
import { formatSeeds, listSeeds, type SeedRange } from "../io/seeds.js";
import { formatPolicy } from "../loaders/arms.js";
import type { Machine } from "../loaders/machine.js";
import { type PolicySpec, resolvePolicy } from "../loaders/policies.js";
import { parseScene, resolveRunner, runsInPython, type SceneSpec } from "../loaders/scenes.js";
import { watch } from "../loaders/script/watch.js";
import { resolveSchedule } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import { MAX_DELAY_TICKS, type SceneOptions } from "./options.js";

/** The scene and the rules of timing, as a job carries them. */
export interface Setup {
  readonly scene: SceneSpec;
  readonly rules: Required<Omit<ControlRules, "needsOnSkip">> & {
    readonly observationDelay: number;
    readonly predict?: true;
  };
  /** Set where actions are continuous and nobody has stated the waiting rule. */
  readonly needsOnSkip?: true;
}

export function sceneOf(options: SceneOptions & { readonly metric?: string }): SceneSpec {
  const { scene, tick, idle, lag, period, maxTicks, metric = "" } = options;
  const spec = parseScene(scene, { tick, idle, lag, period, maxTicks });
  const counts = metric.split("/").flatMap((name) => (name.includes(".") ? name.trim() : []));
  return counts.length > 0 && runsInPython(spec) ? { ...spec, counts } : spec;
}

/** A delay that is given as a time is rounded up to whole ticks, as a latency is. */
export function setupOf(
  options: SceneOptions & { readonly predict?: boolean },
  scene: Pick<Scene, "tickMs" | "onSkip"> & { readonly hasContinuousActions?: boolean },
): Setup {
  const { onSkip = scene.onSkip, chunkAlign = "played", observationDelay: given } = options;
  const delayMs = typeof given === "string" && parseDurationMs(given, option("observationDelay"));
  const observationDelay = delayMs === false ? (given as number) : delayMs && gapTicks(delayMs, scene.tickMs);
  if (observationDelay > MAX_DELAY_TICKS)
    throw codedError(
      "over-limit",
      `${given} is ${observationDelay} ticks, and the limit is ${MAX_DELAY_TICKS}.`,
      option("observationDelay"),
    );
  return {
    scene: sceneOf(options),
    rules: {
      onSkip: onSkip ?? "repeat",
      chunkAlign,
      observationDelay,
      ...(options.predict && { predict: true }),
    },
    ...(onSkip === undefined && scene.hasContinuousActions && { needsOnSkip: true }),
  };
}

/** An arm is one policy on one schedule in a scene. This is its JSON form in a job. */
export interface ArmSpec {
  readonly setup: Setup;
  readonly policy: PolicySpec;
  readonly schedule: ScheduleSpec;
  /** The label that a fault is reported under. The default is the policy's spec. */
  readonly arm?: string;
}

export interface LoadedArm {
  readonly scene: SceneRunner["scene"];
  readonly policy: Policy;
  readonly schedule: Schedule;
  readonly rules: PlayOptions;
  /** Builds a schedule from other gaps, with this arm's client and rules. */
  scheduleOf(requests: Pick<Timing, "gaps" | "inflight" | "overtakes">): Schedule;
  /** Plays one episode, with the arm's policy and schedule or stand-ins for them. */
  play(seed: number, options?: PlayOptions, standIn?: Policy, onSchedule?: Schedule): Promise<RunOutcome>;
  /** Plays several seeds at once. It exists only for a batched policy or a vector scene. */
  playTogether?(seeds: SeedRange, options: PlayOptions): Promise<RunOutcome[]>;
  /** The first steps of the episode in which the policy made these decisions. */
  retrace(seed: number, decisions: readonly unknown[], ticks: number): Step[];
  readonly camera: SceneRunner["camera"];
}

/** Reports an exception in an episode as bad input, with the stack trace that its author needs. */
export function episodeFault(place: string, error: unknown): InputError {
  if (error instanceof InputError && error.where) return error;
  const cause = error instanceof Error && error.name !== "InputError" ? error.stack : messageOf(error);
  return new InputError(
    cause ?? messageOf(error),
    place,
    specificCodeOf(error) ?? (error instanceof InputError ? undefined : "user-code-failed"),
  );
}

/** Resolves a job's specs on its worker. Whatever an episode throws comes back with its arm and seed. */
export async function loadArm(
  { setup, policy: given, schedule: scheduleSpec, arm }: ArmSpec,
  machine: Machine,
): Promise<LoadedArm> {
  const runner = await resolveRunner(setup.scene, machine);
  const { policy, batches, spec, forecaster } = await resolvePolicy(given, setup.scene, machine);
  const { observationDelay, predict } = setup.rules;
  const forecastTicks = spec.ahead ?? forecaster?.model.about.delayTicks;
  const pacing = { ...spec, predict, forecastTicks };
  const schedule = resolveSchedule(scheduleSpec, runner.scene, observationDelay, pacing);
  const placeOf = (seeds: string): string => `${arm ?? formatPolicy(spec)} on ${scheduleSpec.text}, ${seeds}`;
  const rules = {
    ...setup.rules,
    // The policy behind a rollout gives single actions, which repeat by default.
    needsOnSkip: spec.rollout === undefined && setup.needsOnSkip,
    ...spec,
    foresight: forecaster && {
      file: forecaster.file,
      leadTicks: (forecastTicks ?? 0) - observationDelay,
      rollout: spec.rollout,
    },
  };
  const play: LoadedArm["play"] = async (seed, options, standIn = policy, onSchedule = schedule) => {
    const place = placeOf(`seed ${seed}`);
    watch.place = place;
    try {
      return await runner.play(standIn, onSchedule, seed, { ...rules, ...options });
    } catch (error) {
      throw episodeFault(place, error);
    }
  };
  const playTogether: LoadedArm["playTogether"] = (seeds, options) =>
    runner
      .playTogether?.(policy, schedule, listSeeds(seeds), {
        ...rules,
        isBatched: Boolean(batches),
        ...options,
      })
      .catch((error) => {
        throw episodeFault(placeOf(`seeds ${formatSeeds(seeds)}`), error);
      }) ?? Promise.all(listSeeds(seeds).map((seed) => play(seed, options)));
  return {
    scene: runner.scene,
    rules,
    policy,
    schedule,
    scheduleOf: ({ gaps, inflight, overtakes }) =>
      createSchedule(
        {
          ...{ gaps, inflight, overtakes, observationDelay },
          ...{ lag: lagOf(runner.scene), periodTicks: periodTicksOf(runner.scene) },
        },
        pacing,
      ),
    camera: runner.camera,
    retrace: (seed, decisions, ticks) =>
      retrace(schedule(seed), new Client(runner.scene.idle, rules), (call) => decisions[call], ticks),
    play,
    ...((batches || runner.lanes) && { playTogether }),
  };
}
