// The teacher's paused games of defend-the-center, on one thread, in the twin and in ViZDoom.

import { DOOM_SCENES } from "../dist/doom/scenes.js";
import { playEpisode } from "../dist/emulator/play-episode.js";
import { listSeeds } from "../dist/io/seeds.js";
import { openBridge } from "../dist/live/vizdoom.js";
import { playTwin } from "../dist/live/vizdoom-paused.js";
import { resolveSchedule } from "../dist/schedules/schedules.js";
import { pythonHas, timeRepeats } from "./measure.js";

const SCENE = "defend-the-center";
const REPEATS = 5;

/** ViZDoom on the teacher's paused games, in a Python loop. Start-up and the teacher's own work are left out. */
async function vizdoomUsPerTick(seeds: readonly number[], python: string): Promise<number> {
  const { bridge } = await openBridge(SCENE, { python, timeoutMs: 60_000 }, true);
  const scene = DOOM_SCENES[SCENE];
  try {
    const episodes = seeds.map((seed) => [seed, playTwin(scene, scene.teacher, seed).buttons]);
    const { ticks, seconds } = await bridge.request<{ ticks: number; seconds: number }>("measure", {
      episodes,
    });
    return (1e6 * seconds) / ticks;
  } finally {
    await bridge.close();
  }
}

/** Microseconds for a tick, in each repeat. Ours include the teacher's decisions, and ViZDoom's do not. */
export async function benchEpisodes(python: string): Promise<{ twinUs: number[]; vizdoomUs?: number[] }> {
  const scene = DOOM_SCENES[SCENE];
  const paused = resolveSchedule("paused", scene);
  const ticks: number[] = [];
  const seconds = await timeRepeats(REPEATS + 1, async (repeat) => {
    ticks[repeat] = 0;
    for (const seed of listSeeds({ first: 1000 * repeat, last: 1000 * repeat + 999 })) {
      ticks[repeat] += (await playEpisode(scene, scene.teacher, paused, seed)).ticks;
    }
  });
  // The first repeat is the compiler's.
  const twinUs = seconds.map((each, repeat) => (1e6 * each) / ticks[repeat]).slice(1);
  if (!pythonHas(python, "vizdoom")) return { twinUs };
  const vizdoomUs = [];
  for (let repeat = 1; repeat <= REPEATS; repeat++) {
    const seeds = listSeeds({ first: 1000 * repeat, last: 1000 * repeat + 4 });
    vizdoomUs.push(await vizdoomUsPerTick(seeds, python));
  }
  return { twinUs, vizdoomUs };
}
