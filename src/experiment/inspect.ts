import type { Batching } from "../engine/policy.js";
import { InputError, option } from "../io/input-error.js";
import { countSeeds, formatSeeds, type SeedRange, seedsOverlap } from "../io/seeds.js";
import type { Arm } from "../loaders/arms.js";
import { type PolicySpec, policyFiles } from "../loaders/policies.js";
import { runsInPython, sceneFile } from "../loaders/scenes.js";
import type { InputOf } from "../run/job.js";
import { pathsOf } from "../run/result.js";
import type { Session } from "../run/session.js";
import { scheduleFile } from "../schedules/schedules.js";
import { type Given, inspectJob, type SceneFacts } from "./inspect-job.js";

export function givenPolicies(arms: readonly Arm[]): Given<PolicySpec>[] {
  return arms.flatMap(({ label, policies }) =>
    policies.map((spec) => [spec, { option: "policy", item: label }] as const),
  );
}

const SEEDS_FOR_ALL = 100;

/**
 * Loads and checks a scene, its policies and its schedules on a worker. `paths` says where each of their files is, by its
 * name in a plan. A decider that has learnt from the evaluation `seeds` is refused.
 */
export async function inspectInputs(
  session: Session,
  inputs: InputOf<typeof inspectJob>,
  seeds?: SeedRange,
): Promise<{
  facts: SceneFacts;
  paths: Record<string, string>;
  notes: readonly string[];
  batching: ReadonlyMap<string, Batching>;
}> {
  // Python's imports are slow, so where every worker will have episodes to play, all load at once.
  const workers =
    runsInPython(inputs.scene) && seeds && countSeeds(seeds) >= SEEDS_FOR_ALL ? session.threads : 1;
  const [{ facts, loaded, notes }] = await session.run(inspectJob, new Array(workers).fill(inputs));
  const paths = pathsOf([
    sceneFile(inputs.scene),
    ...inputs.policies.flatMap(([spec]) => policyFiles(spec)),
    ...inputs.schedules.map(([spec]) => scheduleFile(spec)),
  ]);
  const batching = new Map<string, Batching>();
  for (const [index, { model, batches }] of loaded.entries()) {
    if (batches) batching.set(inputs.policies[index][0].source, batches);
    const [{ source }] = inputs.policies[index];
    const seen = seeds && model?.trainedOn.find((range) => seedsOverlap(range, seeds));
    if (seen) {
      throw new InputError(
        `${source} was trained on seeds ${formatSeeds(seen)}, which overlap ${formatSeeds(seeds)}. Evaluate it on others.`,
        option("seeds"),
      );
    }
    if (model) paths[source] = model.path;
  }
  return { facts, paths, notes, batching };
}
