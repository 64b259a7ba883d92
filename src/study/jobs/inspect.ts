import type { Host } from "../../catalog/host.js";
import { type ResolvedPolicy, resolvePolicy } from "../../catalog/policies.js";
import { resolveStage } from "../../catalog/scenes.js";
import { resolveSchedule, scheduleNotes } from "../../catalog/schedules.js";
import type { PolicySpec, SceneSpec } from "../../catalog/specs.js";
import type { Metric } from "../../engine/metric.js";
import type { JobKind } from "../run/job.js";

/** What planning needs to know of a scene. */
export interface SceneFacts {
  readonly tickMs: number;
  readonly lag: number;
  readonly metrics: Readonly<Record<string, Metric>>;
  readonly sentenceStyles: readonly string[];
  readonly hasTeacher: boolean;
  readonly hasSentenceTeacher: boolean;
}

/** Loads everything that a plan names, so that bad input is refused first and users' code stays off the main thread. */
export type InspectJob = JobKind<
  "inspect",
  {
    readonly scene: SceneSpec;
    readonly policies: readonly PolicySpec[];
    readonly schedules: readonly string[];
  },
  {
    readonly facts: SceneFacts;
    readonly models: readonly (ResolvedPolicy["model"] | null)[];
    readonly notes: readonly string[];
  }
>;

export async function run(input: InspectJob["input"], host: Host): Promise<InspectJob["output"]> {
  const { scene } = await resolveStage(input.scene, host);
  for (const schedule of input.schedules) resolveSchedule(schedule, scene);
  const models = [];
  for (const policy of input.policies)
    models.push((await resolvePolicy(policy, input.scene, host)).model ?? null);
  const facts = {
    tickMs: scene.tickMs,
    lag: scene.lag,
    metrics: scene.metrics,
    sentenceStyles: Object.keys(scene.sentences ?? {}),
    hasTeacher: scene.teacher !== undefined,
    hasSentenceTeacher: scene.sentenceTeacher !== undefined,
  };
  return { facts, models, notes: [...new Set(input.schedules.flatMap(scheduleNotes))] };
}
