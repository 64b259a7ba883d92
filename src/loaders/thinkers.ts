import { absentThinker } from "../switch/kept-replies.js";
import { type Commanded, oracleThinker, type Thinker } from "../switch/thinker.js";
import { type ChatOptions, chatThinker } from "./http/chat.js";
import type { Machine } from "./machine.js";
import { type PolicySpec, resolvePolicy } from "./policies.js";
import type { SceneSpec } from "./scenes.js";

/** A thinker as a job names it. The replies of a replay travel with the job. */
export type ThinkerSpec =
  | { readonly kind: "oracle"; readonly policy: PolicySpec; readonly errorRate: number }
  | ({ readonly kind: "chat"; readonly url: string } & ChatOptions)
  | { readonly kind: "replay"; readonly path: string };

export async function resolveThinker(
  spec: ThinkerSpec,
  scene: Commanded,
  sceneSpec: SceneSpec,
  machine: Machine,
): Promise<Thinker> {
  if (spec.kind === "chat") return chatThinker(spec.url, spec);
  if (spec.kind === "replay") return absentThinker(spec.path);
  return oracleThinker(scene, (await resolvePolicy(spec.policy, sceneSpec, machine)).policy, spec.errorRate);
}
