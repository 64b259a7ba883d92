import type { DoomScene } from "./core/scene.js";
import { deadlyCorridor } from "./deadly-corridor/scene.js";
import { defendTheCenter } from "./defend-the-center/scene.js";

export type { DoomMonster, DoomObservation } from "./core/observation.js";
export { DOOM_COUNTS, type DoomEpisode, type DoomScene } from "./core/scene.js";

export const DOOM_SCENES: Readonly<Record<string, DoomScene>> = {
  "defend-the-center": defendTheCenter,
  "deadly-corridor": deadlyCorridor,
};
