import { appendFileSync, existsSync } from "node:fs";
import { bundledTracePaths, type TraceMismatch, verifyTraceFile } from "../../doom/verify.js";
import { withFileError } from "../../io/files.js";
import { codedError, option } from "../../io/input-error.js";
import { countSeeds, listSeeds, parseSeeds } from "../../io/seeds.js";
import { vizdoomTraces } from "../../live/vizdoom-paused.js";
import { DEFAULT_SCENE } from "../../loaders/bundled.js";
import { machineOf, type RunContext } from "../../run/context.js";
import { sum } from "../../stats/moments.js";

/** How many traces replay exactly, and where the others first differ. */
export interface VerifyResult {
  readonly passed: boolean;
  readonly episodes: number;
  readonly exact: number;
  /** The first field that differs in each other episode. */
  readonly mismatches: readonly (TraceMismatch & { readonly file: string })[];
}

/** Replays trace files on the Doom scenes and compares every recorded state. The default is the bundled traces. */
export function verify(files: readonly string[] = []): VerifyResult {
  const checks = (files.length > 0 ? files : bundledTracePaths()).map((file) => ({
    file,
    ...verifyTraceFile(file),
  }));
  const mismatches = checks.flatMap(({ file, mismatches }) =>
    mismatches.map((mismatch) => ({ file, ...mismatch })),
  );
  const episodes = sum(checks.map((check) => check.episodes));
  return { passed: mismatches.length === 0, episodes, exact: episodes - mismatches.length, mismatches };
}

export const RECORDED_SEEDS = "1..10";
/** A trace takes up to 0.8 MB, and the file must stay readable. */
const MAX_TRACES = 500;

/** Records paused play in the user's own ViZDoom to a new file, as traces for `verify`. Gives the file's path. */
export async function recordTraces(
  {
    record: path,
    scene = DEFAULT_SCENE,
    seeds = RECORDED_SEEDS,
  }: { record: string; scene?: string; seeds?: string },
  context: RunContext = {},
): Promise<string> {
  const range = parseSeeds(seeds);
  const total = countSeeds(range);
  if (total > MAX_TRACES)
    throw codedError(
      "over-limit",
      `a file takes ${MAX_TRACES} traces at most, but found ${total} seeds.`,
      option("seeds"),
    );
  if (existsSync(path))
    throw codedError(
      "would-overwrite",
      `${path} exists, and is not overwritten. Choose another name.`,
      option("record"),
    );
  let done = 0;
  for await (const trace of vizdoomTraces(scene, listSeeds(range), machineOf(context).machine)) {
    context.signal?.throwIfAborted();
    withFileError("write", path, () => appendFileSync(path, `${JSON.stringify(trace)}\n`));
    context.onProgress?.({ activity: "recording", done: ++done, total });
  }
  return path;
}
