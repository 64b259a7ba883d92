// An episode's rendered frames, cut down to what a page can hold.

import type { Camera } from "../emulator/scene-runner.js";
import { sum } from "../stats/moments.js";

export interface Pictures {
  readonly width: number;
  readonly height: number;
  /** Picture k shows tick k × this, but for the last, which shows the last tick that was filmed. */
  readonly ticksApart: number;
  /** JPEG files, in base64. */
  readonly files: readonly string[];
}

const MAX_PICTURES = 250;
const MAX_SIDE_PIXELS = 320;
/** The limit on the pictures of one arm. */
export const MAX_PICTURE_BYTES = 1_000_000;

/** Replays the actions and renders them. Frames are spaced further apart until they fit the limit. */
export async function takePictures(camera: Camera, actions: readonly unknown[]): Promise<Pictures> {
  let ticksApart = Math.max(1, Math.ceil(actions.length / MAX_PICTURES));
  let files: string[] = [];
  // Only a run with a page needs the encoder.
  const { jpegOf } = await import("../io/jpeg.js");
  for (let tick = 0, from = 0; ; from = tick, tick = Math.min(actions.length, files.length * ticksApart)) {
    const { file, ...size } = jpegOf(await camera.shoot(actions.slice(from, tick)), MAX_SIDE_PIXELS);
    const isLast = tick === actions.length;
    while (files.length > 1 && sum([...files, file].map(({ length }) => length)) > MAX_PICTURE_BYTES) {
      files = files.filter((_, index) => index % 2 === 0);
      ticksApart *= 2;
    }
    if (isLast || tick === files.length * ticksApart) files.push(file);
    if (isLast) return { ...size, ticksApart, files };
  }
}
