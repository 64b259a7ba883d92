import { availableParallelism } from "node:os";
import { z } from "zod";
import { InputError, option, type Where } from "../io/input-error.js";
import { parseDurationMs } from "../io/quantities.js";
import { DEFAULT_TIMEOUT_MS, type Machine } from "../loaders/machine.js";
import { parseOptions, textFlag, wholeFlag } from "./options.js";
import type { Files } from "./out-folder.js";
import type { Result } from "./result.js";

export interface Progress {
  /** What is being done, such as "playing". */
  readonly activity: string;
  readonly done: number;
  readonly total: number;
}

const MAX_TIMEOUT_MS = 86_400_000;

export const contextOptions = z.object({
  python: textFlag(
    "<path>",
    "the Python interpreter (default: python3, or that of the environment that installed the command)",
  ),
  timeout: textFlag("<time>", "the longest that one call of your code or server may take").default(
    `${DEFAULT_TIMEOUT_MS / 1000}s`,
  ),
  threads: wholeFlag(
    "<count>",
    "worker threads; never changes a result (default: one for each core, 8 at most)",
    1,
    256,
  ),
  queue: textFlag("<url>", "a Redis URL through which jobs go to workers on other machines"),
  out: textFlag("<folder>", "save the result here, and resume from here after an interruption"),
});

/** How a run is carried out. Nothing here changes its result. */
export interface RunContext extends z.input<typeof contextOptions> {
  readonly signal?: AbortSignal;
  /** For the Python package: the socket of the calling process. */
  readonly caller?: string;
  /**
   * For the Python package: runs jobs on this thread, which saves starting a worker. Only one such run goes at a time.
   */
  readonly isInline?: boolean;
  /**
   * For the Python package, which saves in-memory runs itself: the folder for recordings and forecasters, and a
   * callback for other files.
   */
  readonly laterOut?: string;
  readonly onFiles?: (files: Files) => void;
  /** For the Python package: some input is in its memory and has no hash, so that the run cannot be resumed. */
  readonly isInMemory?: boolean;
  /** Whether to film a game for the report. By default that is done when `out` and `report` are given. */
  readonly films?: boolean;
  readonly onProgress?: (progress: Progress) => void;
  /** Receives notices during the run, such as how long it will take. */
  readonly onNotice?: (notice: string) => void;
  /** Makes further files for `out` from the result, such as the HTML report. */
  readonly report?: (result: Result) => Files | Promise<Files>;
}

export function parseTimeoutMs(text: string, where: Where): number {
  const timeoutMs = parseDurationMs(text, where);
  if (timeoutMs >= 1 && timeoutMs <= MAX_TIMEOUT_MS) return timeoutMs;
  throw new InputError(`expected a time from 1 ms to a day, but found ${text}.`, where);
}

/** The context's settings, checked and with their defaults. */
export function machineOf(context: RunContext): { threads: number; machine: Machine; queue?: string } {
  const {
    threads = Math.min(8, availableParallelism()),
    python,
    timeout,
    queue,
  } = parseOptions(contextOptions, context);
  return {
    threads,
    machine: { python, caller: context.caller, timeoutMs: parseTimeoutMs(timeout, option("timeout")) },
    queue,
  };
}

/** Returns the folder for files that later commands refer to, such as recordings and forecasters. */
export function folderForFiles({ out, laterOut = out ?? "." }: RunContext): string {
  return laterOut;
}
