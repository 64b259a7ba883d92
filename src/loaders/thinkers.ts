import { memoized } from "../io/memo.js";
import type { Commanded } from "../switch/commanded.js";
import { absentThinker } from "../switch/kept-replies.js";
import { oracleThinker, type Thinker } from "../switch/thinker.js";
import { type ChatOptions, chatThinker } from "./http/chat.js";
import type { Machine } from "./machine.js";
import { type PolicySpec, resolvePolicy } from "./policies.js";
import type { SceneSpec } from "./scenes.js";
import { Stopwatch } from "./stopwatch.js";

/** A thinker as a job names it. The replies of a replay travel with the job. */
export type ThinkerSpec =
  | { readonly kind: "oracle"; readonly policy: PolicySpec; readonly errorRate: number }
  | { readonly kind: "policy"; readonly policy: PolicySpec }
  | ({ readonly kind: "chat"; readonly url: string; readonly reasoning?: boolean } & ChatOptions)
  | { readonly kind: "replay"; readonly path: string };

/** One for each thread, which then finds out only once what the server takes. */
const openChat = memoized(chatThinker);

export async function resolveThinker(
  spec: ThinkerSpec,
  scene: Commanded,
  sceneSpec: SceneSpec,
  machine: Machine,
): Promise<Thinker> {
  if (spec.kind === "chat")
    return openChat(spec.url, { ...spec, effort: spec.effort ?? (spec.reasoning ? "medium" : undefined) });
  if (spec.kind === "replay") return absentThinker(spec.path);
  const { policy, stopwatch: own } = await resolvePolicy(spec.policy, sceneSpec, machine);
  if (spec.kind === "oracle") return oracleThinker(scene, policy, spec.errorRate);
  const [think, stopwatch] = [oracleThinker(scene, policy, 0), own ?? new Stopwatch()];
  return async (...asked) => {
    stopwatch.totalMs = 0;
    const reply = await (own ? think(...asked) : stopwatch.over(() => think(...asked)));
    return { ...reply, latencyMs: Math.round(stopwatch.totalMs) };
  };
}
