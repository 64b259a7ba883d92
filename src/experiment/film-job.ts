import { isDeepStrictEqual } from "node:util";
import type { Step } from "../emulator/retrace.js";
import type { Camera } from "../emulator/scene-runner.js";
import type { Counts } from "../engine/metric.js";
import { type Episode, type Figure, lagOf, periodTicksOf, steppedBy, type TopView } from "../engine/scene.js";
import { lastLineOf } from "../io/input-error.js";
import { defineJob } from "../run/job.js";
import { type ArmSpec, type LoadedArm, loadArm } from "./loaded-arm.js";
import { type Pictures, takePictures } from "./pictures.js";

/** One episode, from above or in the scene's own pictures. Ticks count from the first observation. */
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
  /** The ticks whose step no chunk had an action for. */
  readonly starved?: readonly number[];
  /** For a scene that renders images, these three replace `frames` and `skipped`. */
  readonly pictures?: Pictures;
  /** The ticks whose action is based on an older observation than it would be at zero latency. */
  readonly stale?: readonly number[];
  /** For each tick that was filmed, as in a `Step`. */
  readonly ageTicks?: readonly (number | null)[];
}

/** Why a scene's rendering failed. The run's results are kept regardless. */
export interface FilmFault {
  readonly fault: string;
}

/** These hold a whole episode of either Doom scene, and keep the page small for any other. */
const MAX_FRAMES = 2500;
const MAX_FIGURES = 25_000;

const MAX_PICTURED_TICKS = 10_000;

function ticksWhere(steps: readonly Step[], isSo: (step: Step, tick: number) => boolean): number[] {
  return steps.flatMap((step, tick) => (isSo(step, tick) ? tick : []));
}

/** Plays the episode, and then replays its actions in a rendering copy of the scene. */
async function filmPictures(
  arm: LoadedArm,
  camera: Camera,
  seed: number,
  freshTicks: number,
): Promise<Track | FilmFault> {
  const decisions: unknown[] = [];
  const { ticks, counts } = await arm.play(seed, {
    observer: (_, decision, tick) => tick < MAX_PICTURED_TICKS && decisions.push(decision),
  });
  const steps = arm.retrace(seed, decisions, Math.min(ticks, MAX_PICTURED_TICKS));
  try {
    const pictures = await takePictures(
      camera,
      steps.map(({ action }) => action),
    );
    if (ticks === steps.length && !isDeepStrictEqual(await camera.counts(), counts))
      return { fault: "The same actions gave another episode while it was rendered." };
    return {
      ...{ walls: [], frames: [], skipped: [], counts: [[ticks, counts]], ticks, pictures },
      starved: ticksWhere(steps, ({ isStarved }) => isStarved),
      stale: ticksWhere(
        steps,
        ({ isStarved, ageTicks }, tick) => !isStarved && (ageTicks ?? tick + 1) > freshTicks,
      ),
      ageTicks: steps.map(({ ageTicks }) => ageTicks),
    };
  } catch (error) {
    return { fault: `Rendering failed: ${lastLineOf(error)}` };
  }
}

async function filmFromAbove(loaded: LoadedArm, topView: TopView<unknown>, seed: number): Promise<Track> {
  const frames: Figure[][] = [];
  const counts: [number, Counts][] = [];
  let figures = 0;
  const addFrame = (episode: Episode): void => {
    if (frames.length === MAX_FRAMES || figures > MAX_FIGURES) return;
    const now = { ...episode.counts() };
    if (JSON.stringify(now) !== JSON.stringify(counts.at(-1)?.[1])) counts.push([frames.length, now]);
    // Copied, since a scene may reuse its figures. One without a finite position cannot be stored as JSON.
    const frame = topView
      .figures(episode.observe())
      .filter(({ x, y, radius }) => Number.isFinite(x + y + radius))
      .map((figure) => ({ ...figure }));
    frames.push(frame);
    figures += frame.length;
  };

  const wrapEpisode = (episode: Episode): Episode => {
    addFrame(episode);
    return steppedBy(episode, (action) => {
      episode.step(action);
      addFrame(episode);
    });
  };
  const observed = new Set<number>();
  const decisions: unknown[] = [];
  const { ticks, chunks } = await loaded.play(seed, {
    wrapEpisode,
    observer: (_, decision, tick) => tick < frames.length && observed.add(tick) && decisions.push(decision),
  });
  const steps = chunks ? loaded.retrace(seed, decisions, frames.length - 1) : [];
  const skipped = [...frames.keys()].filter((tick) => tick < ticks && !observed.has(tick));
  return {
    walls: topView.walls,
    frames,
    skipped,
    counts,
    ticks,
    starved: ticksWhere(steps, ({ isStarved }) => isStarved),
  };
}

/** Films one seed. A scene with neither a view from above nor pictures gives null. */
export const filmJob = defineJob(
  "replay",
  import.meta.url,
  async (input: ArmSpec & { readonly seed: number }, machine) => {
    const { seed, setup } = input;
    const arm = await loadArm(input, machine);
    const { topView } = arm.scene;
    const freshTicks = lagOf(arm.scene) + setup.rules.observationDelay + periodTicksOf(arm.scene) - 1;
    if (topView) return filmFromAbove(arm, topView, seed);
    const camera = arm.camera(seed);
    try {
      return camera ? await filmPictures(arm, camera, seed, freshTicks) : null;
    } finally {
      await camera?.close?.();
    }
  },
);
