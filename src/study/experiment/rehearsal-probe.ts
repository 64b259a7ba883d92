import { formatPolicy } from "../../catalog/arms.js";
import type { StageOutcome } from "../../emulator/stage.js";
import type { SeedRange } from "../../io/seeds.js";
import type { Probe } from "../run/job.js";
import { probeOf } from "../run/probe.js";
import type { Seating } from "./seating.js";

/** The probe that expects a rehearsal's episode again. */
export function probeOfRehearsal(
  { setup, arm, policy, schedule, seeds: { first } }: Seating & { readonly seeds: SeedRange },
  outcome: StageOutcome,
): Probe {
  const input = { setup, arm, policy, schedule, seeds: { first, last: first }, fingerprint: true };
  return probeOf(formatPolicy(policy), { kind: "play", input }, [outcome]);
}
