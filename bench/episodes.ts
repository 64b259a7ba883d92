// The teacher's paused games of defend-the-center, on one thread, in the twin and in ViZDoom.
import { resolveSchedule } from "../dist/catalog/schedules.js";
import { DOOM_SCENES } from "../dist/doom/scenes.js";
import { playEpisode } from "../dist/emulator/play-episode.js";
import { listSeeds } from "../dist/io/seeds.js";
import { measureVizdoom } from "../dist/live/vizdoom-paused.js";
import { pythonHas, timeRepeats } from "./measure.js";

const SCENE = "defend-the-center";
const REPEATS = 5;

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
    vizdoomUs.push(1e6 / (await measureVizdoom(SCENE, seeds, { python, timeoutMs: 60_000 })).ticksPerSecond);
  }
  return { twinUs, vizdoomUs };
}
