import { availableParallelism } from "node:os";
import { z } from "zod";
import { DEFAULT_TIMEOUT_MS, type Host } from "../../catalog/host.js";
import { durationOption, parseOptions, wholeOption } from "./options.js";
import type { Files } from "./out-folder.js";
import type { Result } from "./result.js";

export interface Progress {
  /** What is being done, such as "playing". */
  readonly activity: string;
  readonly done: number;
  readonly total: number;
}

/** How a run is carried out. Nothing here changes its result. */
export interface RunContext {
  /** Worker threads, from 1 to 256. The default is one for each core, and 8 at most. */
  readonly threads?: number;
  /** A folder for `result.json` and `episodes.csv`. An interrupted run resumes from it. */
  readonly out?: string;
  /** A Redis URL. Jobs then go to the workers on that queue, and not to this machine's threads. */
  readonly queue?: string;
  /** The Python interpreter for `.py` files and Gymnasium. The default is `python3`. */
  readonly python?: string;
  /** How long one call of a user's scene, policy or server may take, such as `60s` (the default). */
  readonly timeout?: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Told what is worth knowing before the end, such as how long the run will take. */
  readonly onNotice?: (notice: string) => void;
  /** Makes further files for `out` from the result, such as the HTML report. */
  readonly report?: (result: Result) => Files | Promise<Files>;
}

const machineOptions = z.object({
  threads: wholeOption(1, 256).default(Math.min(8, availableParallelism())),
  out: z.string().min(1).optional(),
  queue: z.string().optional(),
  python: z.string().min(1).optional(),
  timeout: durationOption.pipe(z.number().min(1).max(86_400_000)).default(DEFAULT_TIMEOUT_MS),
});

/** The context's settings, checked and with their defaults. */
export function machineOf(context: RunContext): { threads: number; host: Host; queue?: string } {
  const { threads, python, timeout, queue } = parseOptions(machineOptions, context);
  return { threads, host: { python, timeoutMs: timeout }, queue };
}
