// The bundled worlds, as the loaders know them. Each loads its code only when it is used.

import type { Scene } from "../engine/scene.js";

interface Entry {
  load(): Promise<Scene>;
  /** Doom takes any sum of buttons, named or not, and refuses the rest itself. */
  readonly checksActions?: boolean;
  /** Why the commands that play trials cannot take it. */
  readonly refusal?: string;
}

const doom = (name: string): Entry => ({
  load: async () => (await import("../doom/scenes.js")).DOOM_SCENES[name],
  checksActions: true,
});
const commanded = (name: string): Entry => ({
  load: async () => (await import("../doom/commands/scenes.js")).COMMAND_SCENES[name],
});

export const BUNDLED_WORLDS: ReadonlyMap<string, Entry> = new Map([
  ["defend-the-center", doom("defend-the-center")],
  ["deadly-corridor", doom("deadly-corridor")],
  [
    "defend-the-center-timer",
    { load: async () => (await import("../doom/defend-the-center/timer-scene.js")).timerScene },
  ],
  ["defend-the-center-commands", commanded("defend-the-center-commands")],
  ["deadly-corridor-commands", commanded("deadly-corridor-commands")],
  [
    "conveyor",
    {
      load: async () => (await import("../conveyor/scene.js")).conveyorScene,
      refusal:
        "The conveyor has a deadline in place of a held action, so it has its own command: tickgap conveyor.",
    },
  ],
]);

/** A finite world's JSON file. */
export async function loadWorldFile(path: string): Promise<Scene> {
  const [{ worldScene }, { readWorld }] = await Promise.all([
    import("../theory/scene.js"),
    import("../theory/world-file.js"),
  ]);
  return worldScene(readWorld(path));
}
