import { packagePath, readText } from "../io/files.js";
import { InputError, validate } from "../io/input-error.js";
import { parseJsonLines } from "../io/json-lines.js";
import { DOOM_SCENES } from "./scenes.js";
import { type Trace, type TraceState, traceSchema, traceState } from "./trace.js";

export type { Trace, TraceState } from "./trace.js";

type Value = number | string | boolean;

interface Difference {
  readonly tic: number;
  /** Such as `health`, `monsters[2].x` or `end.dead`. `done` means that only one of the two has ended. */
  readonly field: string;
  readonly recorded: Value;
  readonly replayed: Value;
}

/** The first field that differs in an episode. */
export interface TraceMismatch extends Difference {
  readonly line: number;
  readonly scene: string;
  readonly seed: number;
}

export interface Verification {
  readonly episodes: number;
  readonly exact: number;
  readonly mismatches: TraceMismatch[];
}

/** The recordings from ViZDoom that ship in the package, one file for each scene. */
export function bundledTracePaths(): string[] {
  return Object.keys(DOOM_SCENES).map((scene) => packagePath(`recordings/traces/${scene}.jsonl.gz`));
}

/** Replays the buttons of every episode in a trace file, and compares every recorded state. */
export function verifyTraceFile(path: string): Verification {
  const mismatches: TraceMismatch[] = [];
  let episodes = 0;
  for (const { line, value } of parseJsonLines(readText(path), path)) {
    const trace = validate(traceSchema, value, `${path}, line ${line}`);
    const difference = replay(trace);
    if (difference) mismatches.push({ line, scene: trace.scene, seed: trace.seed, ...difference });
    episodes++;
  }
  if (episodes === 0) throw new InputError(`${path}: it holds no episodes.`);
  return { episodes, exact: episodes - mismatches.length, mismatches };
}

function replay({ scene, seed, buttons, states, end }: Trace): Difference | undefined {
  const episode = DOOM_SCENES[scene].start(seed);
  let actions = 0;
  const playUntil = (tic: number): void => {
    while (episode.tick < tic && actions < buttons.length && !episode.done) episode.step(buttons[actions++]);
  };
  const endedEarly = (): Difference | undefined =>
    episode.done && actions < buttons.length
      ? { tic: episode.tick, field: "done", recorded: false, replayed: true }
      : undefined;

  for (const state of states) {
    playUntil(state.tic);
    const difference = compareStates(state, traceState(episode));
    if (difference) return episode.tick < state.tic ? (endedEarly() ?? difference) : difference;
  }
  playUntil(Number.POSITIVE_INFINITY);
  return (
    endedEarly() ??
    compareFields(episode.tick, "end.", end, { ...traceState(episode), dead: episode.dead }) ??
    compareFields(episode.tick, "", { done: true }, episode)
  );
}

function compareStates({ monsters, ...recorded }: TraceState, replayed: TraceState): Difference | undefined {
  const { tic } = replayed;
  let difference =
    compareFields(tic, "", recorded, replayed) ??
    compareFields(tic, "monsters.", { length: monsters.length }, replayed.monsters);
  const named = ([name, x, y]: TraceState["monsters"][number]) => ({ name, x, y });
  for (const [index, monster] of monsters.entries()) {
    difference ??= compareFields(tic, `monsters[${index}].`, named(monster), named(replayed.monsters[index]));
  }
  return difference;
}

function compareFields<Key extends string>(
  tic: number,
  prefix: string,
  recorded: Record<Key, Value>,
  replayed: NoInfer<Record<Key, Value>>,
): Difference | undefined {
  for (const key in recorded) {
    if (recorded[key] !== replayed[key]) {
      return { tic, field: prefix + key, recorded: recorded[key], replayed: replayed[key] };
    }
  }
  return undefined;
}
