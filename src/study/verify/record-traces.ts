import { appendFileSync, existsSync } from "node:fs";
import { z } from "zod";
import { onFile } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import { countSeeds, listSeeds, parseSeeds } from "../../io/seeds.js";
import { vizdoomTraces } from "../../live/vizdoom-paused.js";
import { sceneOptions } from "../experiment/options.js";
import { machineOf, type RunContext } from "../run/context.js";
import { parseOptions } from "../run/options.js";

export interface RecordOptions {
  /** The new file for the traces. */
  readonly record: string;
  /** One of the two Doom scenes. The default is `defend-the-center`. */
  readonly scene?: string;
  /** Both ends included, 500 at most. The default is `1..10`. */
  readonly seeds?: string;
}

/** A trace takes up to 0.8 MB, and the file must stay readable. */
const MAX_TRACES = 500;

const recordOptions = z.strictObject({
  record: z.string().min(1),
  scene: sceneOptions.shape.scene,
  seeds: z.string().default("1..10"),
});

/** Records paused play in the user's own ViZDoom, as traces for `verify`. Gives the file's path. */
export async function recordTraces(options: RecordOptions, context: RunContext = {}): Promise<string> {
  const { record: path, scene, seeds } = parseOptions(recordOptions, options);
  const range = parseSeeds(seeds);
  const total = countSeeds(range);
  if (total > MAX_TRACES)
    throw new InputError(`--seeds: a file takes ${MAX_TRACES} traces at most, but found ${total} seeds.`);
  if (existsSync(path))
    throw new InputError(`--record: ${path} exists, and is not overwritten. Choose another name.`);
  let done = 0;
  for await (const trace of vizdoomTraces(scene, listSeeds(range), machineOf(context).host)) {
    context.signal?.throwIfAborted();
    onFile("write", path, () => appendFileSync(path, `${JSON.stringify(trace)}\n`));
    context.onProgress?.({ activity: "recording", done: ++done, total });
  }
  return path;
}
