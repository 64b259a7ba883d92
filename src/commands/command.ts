// What a command is. Each folder here has a command.ts that exports one as `command`.

import type { z } from "zod";
import type { View } from "../report/view.js";
import type { contextOptions, RunContext } from "../run/context.js";

interface Described {
  /** The tests run each of them. */
  readonly examples: readonly string[];
  readonly note?: string;
}

interface Runnable extends Described {
  readonly options: z.ZodObject;
  /** Which of the flags that say how a run is carried out it takes. */
  readonly context: readonly (keyof z.input<typeof contextOptions>)[];
}

/** It ends with a result, which `--json` prints. `passed: false` in it means exit code 1. */
export interface Command<Options = never, Outcome extends object = object> extends Runnable {
  run(options: Options, context: RunContext): Outcome | Promise<Outcome>;
  /** A page is made from a result alone, with no context. */
  view(result: Outcome, context?: RunContext): View;
}

/** It runs until the signal aborts. */
export interface Service<Options = never> extends Runnable {
  /** Whether it says that it is ready, in words or with `--json` in one line of JSON. */
  readonly announces: boolean;
  serve(
    options: Options,
    context: RunContext & { readonly signal: AbortSignal },
    announce: (words: string, json: object) => void,
  ): Promise<void>;
}

export interface CommandGroup extends Described {
  readonly subcommands: Readonly<Record<string, { readonly summary: string; readonly command: Command }>>;
}

export type AnyCommand = Command | Service | CommandGroup;

export const ALL_CONTEXT = ["python", "timeout", "threads", "queue", "out"] as const;

/** `name` is one of `COMMANDS`. */
export async function loadCommand(name: string): Promise<AnyCommand> {
  return (await import(`./${name}/command.js`)).command;
}
