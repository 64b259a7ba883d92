import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ModelOrigin } from "../../decider/model.js";
import { parseModel } from "../../decider/model-file.js";
import { checkWritable, readBytes } from "../../io/files.js";
import { codedError, type InputError } from "../../io/input-error.js";

export const MODEL_FILE = "model.safetensors";

/** Where `--out` puts the model: the path itself if it ends in .safetensors, or else a file in that folder. */
export function modelPathOf(out: string): string {
  return /\.safetensors$/i.test(out) ? out : join(out, MODEL_FILE);
}

function taken(path: string): InputError {
  return codedError(
    "would-overwrite",
    `${path} exists, and is not the model that these options train. Choose another --out, or delete it.`,
  );
}

/** Refuses before the work a path that cannot be written, or that holds anything but a model of this recipe. */
export function checkModelPath(path: string, origin: Omit<ModelOrigin, "seeds">): void {
  checkWritable("write", path, dirname(resolve(path)));
  if (!existsSync(path)) return;
  const bytes = readBytes(path);
  let found: ModelOrigin;
  try {
    found = parseModel(bytes, path).metadata;
  } catch {
    throw taken(path);
  }
  if (!isDeepStrictEqual(found, { ...origin, seeds: found.seeds })) throw taken(path);
}

/** The same recipe gives other weights once the scene's or the teacher's code has changed. */
export function refuseOtherBytes(path: string, bytes: Uint8Array): void {
  if (existsSync(path) && !readBytes(path).equals(bytes)) throw taken(path);
}
