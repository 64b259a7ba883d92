import type { Host } from "../../catalog/host.js";
import { resolveScene } from "../../catalog/scenes.js";
import { resolveSchedule } from "../../catalog/schedules.js";
import { createController } from "../../emulator/controller.js";
import { playEpisode } from "../../emulator/play-episode.js";
import type { Counts } from "../../engine/metric.js";
import type { Episode, Figure, TopView } from "../../engine/scene.js";
import type { JobKind } from "../job.js";
import { type Seating, takeSeat } from "../seating.js";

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

/** Films one seed. A scene without a view from above gives null. */
export type ReplayJob = JobKind<"replay", Seating & { readonly seed: number }, Track | null>;

/** These hold a whole episode of either Doom scene, and keep the page small for any other. */
const MAX_FRAMES = 2500;
const MAX_FIGURES = 25_000;

export async function run(input: ReplayJob["input"], host: Host): Promise<ReplayJob["output"]> {
  const { setup, seed } = input;
  const seat = await takeSeat(input, host);
  const { topView } = seat.scene;
  if (!topView) return null;

  const frames: Figure[][] = [];
  const counts: [number, Counts][] = [];
  let figures = 0;
  const film = (episode: Episode): void => {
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

  // The camera sits between the timing loop and the episode, so it sees the skipped ticks too.
  const scene = await resolveScene(setup.scene);
  const episode = scene.start(seed);
  const filmed: Episode = {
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
      film(episode);
    },
  };
  film(episode);
  const observed = new Set<number>();
  const { ticks } = await playEpisode(
    Object.create(scene, { start: { value: () => filmed } }),
    seat.policy,
    resolveSchedule(input.schedule, scene, setup.rules.observationDelay),
    seed,
    {
      controller: createController(scene.idle, setup.rules),
      observer: (_observation, _decision, tick) => tick < frames.length && observed.add(tick),
    },
  );
  const skipped = [...frames.keys()].filter((tick) => tick < ticks && !observed.has(tick));
  return { walls: topView.walls, frames, skipped, counts, ticks };
}
