import type { SceneRunner } from "../emulator/scene-runner.js";
import { InputError, lastLineOf } from "../io/input-error.js";

const MOST_PIXELS = 640;

/** The scene's present picture as a data URL, if it has one. */
export type Frames = () => Promise<string | undefined>;

/** `advice` says how to do without. */
export function framesOf({ picture }: SceneRunner, advice: string): Frames {
  return async () => {
    const found = await picture().catch((error) => {
      throw new InputError(`The scene cannot render (${lastLineOf(error)}). ${advice}`);
    });
    return (
      found && `data:image/jpeg;base64,${(await import("../io/jpeg.js")).jpegOf(found, MOST_PIXELS).file}`
    );
  };
}
