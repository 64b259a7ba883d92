import type { Counts } from "../engine/metric.js";
import type { Episode, Figure, TopView } from "../engine/scene.js";
import type { Machine } from "../loaders/machine.js";
import { defineJob } from "../run/job.js";
import { type ArmSpec, loadArm } from "./loaded-arm.js";

/** One episode from above. Ticks count from the first observation. */
export interface Track {
  readonly walls: TopView<unknown>["walls"];
  /** The state at each tick. A long episode has only its start. */
  readonly frames: readonly (readonly Figure[])[];
  /** The ticks among the frames that passed unobserved. */
  readonly skipped: readonly number[];
  /** The counts at the start, and at each tick that changed them. */
  readonly counts: readonly (readonly [tick: number, counts: Counts])[];
  /** Of the whole episode. */
  readonly ticks: number;
}

/** These hold a whole episode of either Doom scene, and keep the page small for any other. */
const MAX_FRAMES = 2500;
const MAX_FIGURES = 25_000;

async function film(input: ArmSpec & { readonly seed: number }, machine: Machine): Promise<Track | null> {
  const loaded = await loadArm(input, machine);
  const { topView } = loaded.scene;
  if (!topView) return null;

  const frames: Figure[][] = [];
  const counts: [number, Counts][] = [];
  let figures = 0;
  const addFrame = (episode: Episode): void => {
    if (frames.length === MAX_FRAMES || figures > MAX_FIGURES) return;
    const now = { ...episode.counts() };
    if (JSON.stringify(now) !== JSON.stringify(counts.at(-1)?.[1])) counts.push([frames.length, now]);
    // A scene may refill its figures, and one without a place would not survive the journal.
    const frame = topView
      .figures(episode.observe())
      .filter(({ x, y, radius }) => Number.isFinite(x + y + radius))
      .map((figure) => ({ ...figure }));
    frames.push(frame);
    figures += frame.length;
  };

  const wrapEpisode = (episode: Episode): Episode => {
    addFrame(episode);
    return {
      get tick() {
        return episode.tick;
      },
      get done() {
        return episode.done;
      },
      observe: () => episode.observe(),
      counts: () => episode.counts(),
      step(action) {
        episode.step(action);
        addFrame(episode);
      },
    };
  };
  const observed = new Set<number>();
  const { ticks } = await loaded.play(input.seed, {
    wrapEpisode,
    observer: (_observation, _decision, tick) => tick < frames.length && observed.add(tick),
  });
  const skipped = [...frames.keys()].filter((tick) => tick < ticks && !observed.has(tick));
  return { walls: topView.walls, frames, skipped, counts, ticks };
}

/** Films one seed. A scene without a view from above gives null. */
export const filmJob = defineJob("replay", import.meta.url, film);
