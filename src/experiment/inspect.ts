import type { Batching } from "../engine/policy.js";
import { codedError, option } from "../io/input-error.js";
import { countSeeds, formatSeeds, parseSeeds, type SeedRange, seedsOverlap } from "../io/seeds.js";
import type { Arm } from "../loaders/arms.js";
import { type PolicySpec, policyFiles } from "../loaders/policies.js";
import type { PolicySettings } from "../loaders/policy-settings.js";
import { runsInPython, sceneFile } from "../loaders/scenes.js";
import type { InputOf } from "../run/job.js";
import { pathsOf } from "../run/result.js";
import type { Session } from "../run/session.js";
import type { RequestFacts } from "../schedules/facts.js";
import { scheduleFile } from "../schedules/schedules.js";
import { type Given, inspectJob, type SceneFacts } from "./inspect-job.js";
import { type Setup, sceneOf, setupOf } from "./loaded-arm.js";
import { correctStoredWork, storedRules } from "./stored-work.js";

export function givenPolicies(arms: readonly Arm[]): Given<PolicySpec>[] {
  return arms.flatMap(({ label, policies }) =>
    policies.map((spec) => [spec, { option: "policy", item: label }] as const),
  );
}

const SEEDS_FOR_ALL = 100;

interface Inspected {
  readonly facts: SceneFacts;
  readonly paths: Record<string, string>;
  readonly notes: readonly string[];
  readonly batching: ReadonlyMap<string, Batching>;
  /** Statistics of the requests, by the text of each schedule that states latencies. */
  readonly requests: Readonly<Record<string, RequestFacts | undefined>>;
  /** Whether some policy reads its own last decisions. */
  readonly remembers: boolean;
  /** By a policy's source, the settings that it plays with unless the user gives others. */
  readonly ownSettings: ReadonlyMap<string, PolicySettings>;
  /** The seeds that deciders and forecasters among the policies have learnt from. */
  readonly learntSeeds: readonly SeedRange[];
  /** The scene and the policies that releases before format version 3 played differently. */
  readonly corrected: readonly string[];
}

/**
 * Loads and checks a scene, its policies and its schedules on a worker. `paths` says where each of their files is, by its
 * name in a plan. A decider that has learnt from the evaluation `seeds` is refused.
 */
export async function inspectInputs(
  session: Session,
  inputs: InputOf<typeof inspectJob>,
  seeds?: SeedRange,
): Promise<Inspected> {
  // Python's imports are slow, so where every worker will have episodes to play, all load at once.
  const workers =
    runsInPython(inputs.scene) && seeds && countSeeds(seeds) >= SEEDS_FOR_ALL ? session.threads : 1;
  const [{ facts, loaded, notes, requests, corrected }] = await session.run(
    inspectJob,
    new Array(workers).fill(inputs),
  );
  const paths = pathsOf([
    sceneFile(inputs.scene),
    ...inputs.policies.flatMap(([spec]) => policyFiles(spec)),
    ...inputs.schedules.map(([spec]) => scheduleFile(spec)),
  ]);
  const learntSeeds: SeedRange[] = [];
  const batching = new Map<string, Batching>();
  const ownSettings = new Map<string, PolicySettings>();
  for (const [index, { model, batches, settings, forecastSeeds }] of loaded.entries()) {
    const [{ source, forecast = settings.forecast }] = inputs.policies[index];
    if (batches) batching.set(source, batches);
    ownSettings.set(source, { ...ownSettings.get(source), ...settings });
    const learnt = [
      ...(model?.trainedOn ?? []).map((range) => ({ name: source, range })),
      ...(forecastSeeds ? [{ name: forecast, range: parseSeeds(forecastSeeds, `${forecast}: seeds`) }] : []),
    ];
    learntSeeds.push(...learnt.map(({ range }) => range));
    const seen = seeds && learnt.find(({ range }) => seedsOverlap(range, seeds));
    if (seen) {
      throw codedError(
        "training-seeds",
        `${seen.name} was trained on seeds ${formatSeeds(seen.range)}, which overlap ${formatSeeds(seeds)}. Evaluate it on others.`,
        option("seeds"),
      );
    }
    if (model) paths[source] = model.path;
    if (forecast) paths[forecast] = forecast;
  }
  const remembers = loaded.some(
    ({ model, settings }, index) =>
      model?.lastDecisions || settings.memory || inputs.policies[index][0].memory,
  );
  return { facts, paths, notes, batching, requests, remembers, ownSettings, learntSeeds, corrected };
}

/** Runs `inspectInputs` for a command with timing options, and resolves those options too. */
export async function inspectSetup(
  session: Session,
  given: Parameters<typeof setupOf>[0] & { readonly hindsight?: boolean },
  inputs: Pick<InputOf<typeof inspectJob>, "policies" | "schedules">,
  seeds?: SeedRange,
): Promise<Inspected & { readonly setup: Setup }> {
  const options = session.isStoredWork ? storedRules(given) : given;
  const inspected = await inspectInputs(
    session,
    { ...inputs, scene: sceneOf(options), onSkip: options.onSkip },
    seeds,
  );
  const { facts, requests, notes, corrected } = inspected;
  const schedules = inputs.schedules.map(([spec]) => spec);
  const failing = new Set(Object.keys(requests).filter((text) => requests[text]?.hasFailures));
  const remembers = inspected.remembers || Boolean(given.hindsight);
  session.note(...notes);
  session.noteLast(...correctStoredWork(session, options, { schedules, failing, remembers, corrected }));
  return { ...inspected, setup: setupOf(options, facts) };
}
