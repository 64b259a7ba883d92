import type { Commands } from "./commands.js";
import type { Counts, Metric } from "./metric.js";
import type { Policy } from "./policy.js";

/** One game in progress. It knows nothing of timing: every tick takes one action. */
export interface Episode<Observation = unknown, Action = unknown> {
  /** The scene's own clock. It may start anywhere, and rises by 1 with each step. */
  readonly tick: number;
  /** True once the game has ended or timed out. It is not stepped after that. */
  readonly done: boolean;
  /** The present state. It changes nothing, and may return the same object, refilled, every time. */
  observe(): Observation;
  /** Advances one tick. On a skipped tick the emulator passes the previous action again. */
  step(action: Action): void;
  /** Totals over every tick so far, skipped ones included. */
  counts(): Counts;
  /** The present state as a picture, for the replay. It changes nothing. */
  render?(): Picture;
}

/** Rows from the top, with 1, 3 or 4 bytes for each pixel: grey, RGB or RGBA. */
export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly pixels: ArrayLike<number>;
}

/** An action that can be offered to a decider, which reads its description. */
export interface Candidate<Action = unknown> {
  readonly name: string;
  readonly description: string;
  readonly action: Action;
}

/** Puts an observation into words. */
export type Sentence<Observation> = { write(observation: Observation): string }["write"];

/** A figure in a view from above, in the scene's units. Its angle is in degrees, anticlockwise from east. */
export interface Figure {
  readonly kind: string;
  readonly x: number;
  readonly y: number;
  readonly radius: number;
  readonly angleDegrees?: number;
}

/** What a replay draws. */
export interface TopView<Observation> {
  readonly walls: readonly (readonly [x1: number, y1: number, x2: number, y2: number])[];
  /** The player first. */
  figures(observation: Observation): Figure[];
}

/** `keep:` is followed by components of the action, as in `keep:6|13`, and `object:` by the name of a Python function. */
export type WaitingRule = "repeat" | "idle" | `keep:${string}` | `object:${string}`;

/** A world that advances in ticks. An episode is a pure function of its seed and its actions. */
export interface Scene<Observation = unknown, Action = unknown> {
  readonly tickMs: number;
  /** Ticks between an answer's arrival and its effect while the world runs. The default is 1. */
  readonly lag?: number;
  /** The control period, a whole multiple of the tick. The default is one tick. */
  readonly periodMs?: number;
  /** What is played when no action is due. The default is `repeat`, but continuous chunks need it stated. */
  readonly onSkip?: WaitingRule;
  /** The action in force before the first decision. */
  readonly idle: Action;
  /** The first is the default. */
  readonly metrics: Readonly<Record<string, Metric>>;
  start(seed: number): Episode<Observation, Action>;

  /** Every action, where they are few enough to name. */
  readonly actions?: readonly Candidate<Action>[];
  /** Set where actions are choices among things, so that a mean of two is no action. Named actions imply it. */
  readonly isDiscrete?: boolean;
  /** Set where discrete actions have continuous parts too, as an arm's beside its gripper's. */
  readonly hasContinuousParts?: boolean;
  /** What is on offer now, where that changes from one decision to the next. The default is `actions`. */
  candidates?(observation: Observation): readonly Candidate<Action>[];
  /** Further questions, by the key of an action under which each is answered. A candidate has some answer to each. */
  questions?(observation: Observation): Readonly<Record<string, readonly Candidate[]>>;
  /** For the switch. */
  readonly commands?: Partial<Commands<Observation, Candidate<Action>>>;
  /** The ways to put an observation into words, by style. The first is the default. */
  readonly sentences?: Readonly<Record<string, Sentence<Observation>>>;
  /** The policy that others are measured against. */
  readonly teacher?: Policy<Observation, Action>;
  /** The teacher's rules applied to the sentence alone, which shows what the sentence leaves out. */
  readonly sentenceTeacher?: Policy<Observation, Action>;
  /** Further scripted policies, by name. */
  readonly policies?: Readonly<Record<string, Policy<Observation, Action>>>;
  readonly topView?: TopView<Observation>;
}

/** The same episode, with this function in place of its `step`. */
export function steppedBy(
  episode: Episode,
  step: Episode["step"],
  counts = (): Counts => episode.counts(),
): Episode {
  return {
    get tick() {
      return episode.tick;
    },
    get done() {
      return episode.done;
    },
    observe: () => episode.observe(),
    counts,
    step,
  };
}

/** A lag of 1 is exact for a fixed-rate loop that takes the newest answer at each tick. */
export function lagOf({ lag = 1 }: Pick<Scene, "lag">): number {
  return lag;
}

export function periodTicksOf({ tickMs, periodMs = tickMs }: Pick<Scene, "tickMs" | "periodMs">): number {
  return Math.round(periodMs / tickMs);
}

/** A scene whose actions are commands that outlast a tick, and that says all there is to say of them. */
export interface CommandScene<Observation = unknown, Action = unknown> extends Scene<Observation, Action> {
  candidates(observation: Observation): readonly Candidate<Action>[];
  readonly sentences: NonNullable<Scene<Observation, Action>["sentences"]>;
  readonly commands: Commands<Observation, Candidate<Action>>;
}

export function takesCommands({ commands, candidates, sentences = {} }: Omit<Scene, "start">): boolean {
  return Boolean(commands?.restate && candidates) && Object.keys(sentences).length > 0;
}
