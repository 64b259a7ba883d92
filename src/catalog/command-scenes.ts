import { COMMAND_SCENES } from "../doom/commands/scenes.js";
import type { Stage } from "../emulator/stage.js";
import type { CommandScene } from "../engine/commands.js";
import { InputError } from "../io/input-error.js";
import type { Commanded } from "../switch/thinker.js";

/** The scene that `switch` and `deferral` play for a name: a Doom scene stands for its form with commands. */
export function commandSceneName(name: string): string {
  return Object.hasOwn(COMMAND_SCENES, `${name}-commands`) ? `${name}-commands` : name;
}

/** The scene, if it has all that a gate and a thinker need. */
export function asCommanded(scene: Stage["scene"], name: string): Commanded {
  const { commands, candidates, sentences = {} } = scene as Partial<CommandScene>;
  if (commands && candidates && Object.keys(sentences).length > 0) return scene as CommandScene;
  throw new InputError(
    `${name} takes no commands. An actor and a thinker need a scene with candidates, a sentence and commands, ` +
      `such as ${Object.keys(COMMAND_SCENES).join(" or ")}.`,
  );
}
