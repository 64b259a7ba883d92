// Any scene with named actions, as the switch needs it. What the scene leaves unsaid gets a plain default.

import type { CommandScene, Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { readableJson } from "../io/readable-json.js";

type Offered = CommandScene["commands"];

/** What the switch needs of a scene. */
export interface Commanded extends Pick<CommandScene, "tickMs" | "candidates" | "sentences" | "questions"> {
  readonly commands: Pick<Offered, "instructions" | "situation" | "restate"> & Partial<Offered>;
}

export type SwitchScene = Pick<Scene, "tickMs" | "actions" | "candidates" | "sentences" | "questions"> &
  Partial<Pick<Scene, "metrics">> & { readonly commands?: Partial<Offered> };

/** `progress` gives the scene's first metric so far. */
export function commandedIn(scene: SwitchScene, name = "The scene", progress = (): number => 0): Commanded {
  const { tickMs, actions, sentences = {}, commands: own = {} } = scene;
  if (!scene.candidates && !actions)
    throw new InputError(
      `${name} names no actions. The switch needs a scene's actions or candidates, a Discrete action space, or commands(observation) in a Python scene's file.`,
    );
  const [[metric, { better }]] = Object.entries(scene.metrics ?? { score: { better: "higher" } });
  return {
    tickMs,
    candidates: (observation) => scene.candidates?.(observation) ?? actions ?? [],
    questions: scene.questions?.bind(scene),
    sentences: Object.keys(sentences).length > 0 ? sentences : { plain: readableJson },
    commands: {
      instructions:
        own.instructions ?? `Make the ${metric} as ${better === "higher" ? "high" : "low"} as you can.`,
      basics: own.basics,
      explore: own.explore,
      situation(observation) {
        const situation = own.situation?.(observation) ?? {};
        return situation.x === undefined
          ? { ...situation, progress: situation.progress ?? progress() }
          : situation;
      },
      restate(observation, changes) {
        if (own.restate) return own.restate(observation, changes);
        throw new InputError(`--mode advise adds to a scene's sentence, and ${name} gives no way to.`);
      },
    },
  };
}
