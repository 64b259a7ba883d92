// An episode's rendered frames, cut down to what a page can hold.

import jpeg from "jpeg-js";
import type { Camera } from "../emulator/scene-runner.js";
import type { Picture } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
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
/** For one arm. */
export const MAX_PICTURE_BYTES = 1_000_000;
const JPEG_QUALITY = 70;

/** Each pixel is the mean of a square of the original's. */
function shrunk({ width, height, pixels }: Picture): { width: number; height: number; data: Uint8Array } {
  const channels = pixels?.length / (width * height);
  if (![1, 3, 4].includes(channels))
    throw new InputError("render() must give a width, a height, and 1, 3 or 4 bytes for each pixel.");
  const factor = Math.min(width, height, Math.ceil(Math.max(width, height) / MAX_SIDE_PIXELS));
  const [across, down] = [Math.floor(width / factor), Math.floor(height / factor)];
  const data = new Uint8Array(4 * across * down);
  for (let y = 0; y < down; y++)
    for (let x = 0; x < across; x++)
      for (let colour = 0; colour < 3; colour++) {
        const corner = (y * width + x) * factor * channels + (channels > 1 ? colour : 0);
        let total = 0;
        for (let row = 0; row < factor; row++)
          for (let column = 0; column < factor; column++)
            total += pixels[corner + (row * width + column) * channels];
        data[4 * (y * across + x) + colour] = total / (factor * factor);
      }
  return { width: across, height: down, data };
}

/** Plays the actions before the camera. Pictures are taken further apart until they fit. */
export async function takePictures(camera: Camera, actions: readonly unknown[]): Promise<Pictures> {
  let ticksApart = Math.max(1, Math.ceil(actions.length / MAX_PICTURES));
  let files: string[] = [];
  for (let tick = 0, from = 0; ; from = tick, tick = Math.min(actions.length, files.length * ticksApart)) {
    const { data, ...size } = shrunk(await camera.shoot(actions.slice(from, tick)));
    const file = jpeg.encode({ data, ...size }, JPEG_QUALITY).data.toString("base64");
    const isLast = tick === actions.length;
    while (files.length > 1 && sum([...files, file].map(({ length }) => length)) > MAX_PICTURE_BYTES) {
      files = files.filter((_, index) => index % 2 === 0);
      ticksApart *= 2;
    }
    if (isLast || tick === files.length * ticksApart) files.push(file);
    if (isLast) return { ...size, ticksApart, files };
  }
}
