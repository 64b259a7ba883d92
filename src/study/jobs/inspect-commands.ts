import { asCommanded } from "../../catalog/command-scenes.js";
import type { Host } from "../../catalog/host.js";
import { resolveStage } from "../../catalog/scenes.js";
import type { SceneSpec } from "../../catalog/specs.js";
import type { JobKind } from "../run/job.js";

/** Refuses a scene that takes no commands, and otherwise gives the length that its windows are scaled to. */
export type InspectCommandsJob = JobKind<
  "inspect-commands",
  { readonly scene: SceneSpec },
  { readonly gameMs: number }
>;

export async function run(
  { scene }: InspectCommandsJob["input"],
  host: Host,
): Promise<InspectCommandsJob["output"]> {
  const stage = await resolveStage(scene, host);
  return { gameMs: asCommanded(stage.scene, scene.name).commands.gameMs };
}
