import jpeg from "jpeg-js";
import type { Picture } from "../engine/scene.js";
import { InputError } from "./input-error.js";

const QUALITY = 70;

/** Each pixel is the mean of a square of the original's. */
function shrunk(
  { width, height, pixels }: Picture,
  mostPixels: number,
): { width: number; height: number; data: Uint8Array } {
  const channels = pixels?.length / (width * height);
  if (![1, 3, 4].includes(channels))
    throw new InputError("render() must give a width, a height, and 1, 3 or 4 bytes for each pixel.");
  const factor = Math.min(width, height, Math.ceil(Math.max(width, height) / mostPixels));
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

/** A JPEG file in base64, whose longer side has at most this many pixels. */
export function jpegOf(
  picture: Picture,
  mostPixels: number,
): { width: number; height: number; file: string } {
  const { data, ...size } = shrunk(picture, mostPixels);
  return { ...size, file: jpeg.encode({ data, ...size }, QUALITY).data.toString("base64") };
}
