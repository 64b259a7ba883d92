import type { z } from "zod";
import type { SceneSpec } from "../../catalog/specs.js";
import type { ControlRules } from "../../emulator/controller.js";
import type { sceneOptions } from "./options.js";

/** The scene and the rules of timing, as a job carries them. */
export interface Setup {
  readonly scene: SceneSpec;
  readonly rules: Required<ControlRules> & { readonly observationDelay: number };
}

export function setupOf(options: z.output<typeof sceneOptions>): Setup {
  const { scene, tick, idle, lag, onSkip, chunkAlign, observationDelay } = options;
  return { scene: { name: scene, tick, idle, lag }, rules: { onSkip, chunkAlign, observationDelay } };
}
