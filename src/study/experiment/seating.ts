import { formatPolicy } from "../../catalog/arms.js";
import type { Host } from "../../catalog/host.js";
import { resolvePolicy } from "../../catalog/policies.js";
import { resolveStage } from "../../catalog/scenes.js";
import { resolveSchedule } from "../../catalog/schedules.js";
import type { PolicySpec } from "../../catalog/specs.js";
import { watch } from "../../catalog/user/watch.js";
import type { Stage, StageOptions, StageOutcome } from "../../emulator/stage.js";
import type { Policy } from "../../engine/policy.js";
import { InputError, messageOf } from "../../io/input-error.js";
import type { Setup } from "./setup.js";

/** A policy on a schedule in a scene, as a job names them. */
export interface Seating {
  readonly setup: Setup;
  readonly policy: PolicySpec;
  readonly schedule: string;
  /** The label that a fault is reported under. The default is the policy's spec. */
  readonly arm?: string;
}

export interface Seat {
  readonly scene: Stage["scene"];
  readonly policy: Policy;
  /** Plays one episode, with the seated policy or a stand-in for it. */
  play(seed: number, options?: StageOptions, standIn?: Policy): Promise<StageOutcome>;
}

/** An exception in an episode is bad input to us, but its author needs the stack to find it. */
export function faultAt(place: string, error: unknown): InputError {
  const cause = error instanceof Error && error.name !== "InputError" ? error.stack : messageOf(error);
  return new InputError(`${place}: ${cause}`);
}

/** Resolves a job's specs on its worker. Whatever an episode throws comes back with its arm and seed. */
export async function takeSeat(
  { setup, policy: spec, schedule: scheduleSpec, arm }: Seating,
  host: Host,
): Promise<Seat> {
  const stage = await resolveStage(setup.scene, host);
  const { policy } = await resolvePolicy(spec, setup.scene, host);
  const schedule = resolveSchedule(scheduleSpec, stage.scene, setup.rules.observationDelay);
  return {
    scene: stage.scene,
    policy,
    async play(seed, options, standIn = policy) {
      const place = `${arm ?? formatPolicy(spec)} on ${scheduleSpec}, seed ${seed}`;
      watch.place = place;
      try {
        return await stage.play(standIn, schedule, seed, { ...setup.rules, ...options });
      } catch (error) {
        throw faultAt(place, error);
      }
    },
  };
}
