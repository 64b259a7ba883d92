import type { Host } from "../../catalog/host.js";
import { resolvePolicy } from "../../catalog/policies.js";
import type { PolicySpec } from "../../catalog/specs.js";
import { shadowed, withOwnDraws } from "../../emulator/shadow.js";
import type { StageOutcome } from "../../emulator/stage.js";
import type { Kind } from "../../stats/confusion.js";
import { type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/** Plays the policy with the teacher overriding one kind of error. */
export type OverrideJob = JobKind<
  "override",
  Seating & {
    readonly teacher: PolicySpec;
    readonly kind: Kind;
    readonly seeds: readonly number[];
    readonly isControl?: boolean;
  },
  StageOutcome[]
>;

export async function run(input: OverrideJob["input"], host: Host): Promise<OverrideJob["output"]> {
  const { setup, kind } = input;
  const seat = await takeSeat(input, host);
  const { policy: teacher } = await resolvePolicy(input.teacher, setup.scene, host);
  const policy = input.isControl ? withOwnDraws(seat.policy) : seat.policy;
  const corrected = shadowed(seat.scene, policy, teacher, (choices) =>
    choices.teacher === kind.teacher && choices.policy === kind.policy ? "teacher" : "policy",
  );
  const outcomes = [];
  for (const seed of input.seeds) outcomes.push(await seat.play(seed, {}, corrected));
  return outcomes;
}
