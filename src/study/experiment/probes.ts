import { formatPolicy } from "../../catalog/arms.js";
import { isCode, isUrl, type PolicySpec } from "../../catalog/specs.js";
import type { SeedRange } from "../../io/seeds.js";
import { groupBy, NO_WAITING } from "../../stats/rows.js";
import type { RehearseJob } from "../jobs/rehearse.js";
import type { Session } from "../run/session.js";
import { probeOfRehearsal } from "./rehearsal-probe.js";
import type { Setup } from "./setup.js";

/**
 * Plays the first seed twice with each policy that is users' code or plays in it. That loads whatever the code loads
 * only once it plays, and where the two episodes are equal it gives the run a probe. The outputs are by policy.
 */
export async function probeCode(
  session: Session,
  setup: Setup,
  players: readonly { readonly arm: string; readonly policy: PolicySpec }[],
  seeds: SeedRange,
): Promise<ReadonlyMap<string, RehearseJob["output"]>> {
  // A server is not called before the run has begun.
  const own = players.filter(
    ({ policy: { source } }) => isCode(source) || (isCode(setup.scene.name) && !isUrl(source)),
  );
  const inputs = [...groupBy(own, ({ policy }) => formatPolicy(policy)).values()].map(
    ([{ arm, policy }]) => ({
      setup,
      arm,
      policy,
      schedule: NO_WAITING,
      seeds,
    }),
  );
  const outputs = await session.run<RehearseJob>("rehearse", inputs);
  for (const [index, { repeats, outcome }] of outputs.entries())
    if (repeats) session.addProbe(probeOfRehearsal(inputs[index], outcome));
  return new Map(inputs.map(({ policy }, index) => [formatPolicy(policy), outputs[index]]));
}
