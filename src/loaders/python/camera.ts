import type { Camera } from "../../emulator/scene-runner.js";
import type { Counts } from "../../engine/metric.js";
import type { Picture } from "../../engine/scene.js";
import type { NdArray } from "../../io/nd-array.js";
import { Bridge } from "./bridge.js";
import type { Opening } from "./settings.js";

export function pictureOf({ shape, bytes }: NdArray): Picture {
  return { height: shape[0], width: shape[1], pixels: bytes };
}

/** Renders in a process of its own, since a renderer that finds no display may take its process down. */
export function pythonCamera(playing: Bridge, opening: Opening, seed: number): Camera {
  const filming = new Bridge({ ...playing.machine, caller: undefined });
  let start: object | undefined = { ...opening, seed };
  return {
    async shoot(actions) {
      const request = { actions: actions.map((action) => playing.encodeAction(action)), start };
      start = undefined;
      return pictureOf(await filming.request("shoot", request, filming.loadingMs));
    },
    counts: () => filming.request<Counts>("counts"),
    close: () => filming.close(),
  };
}
