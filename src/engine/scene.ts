import type { Commands } from "./commands.js";
import type { Counts, Metric } from "./metric.js";
import type { Policy } from "./policy.js";

/** One episode in progress. It knows nothing of timing: every tick takes one action. */
export interface Episode<Observation = unknown, Action = unknown> {
  /** The scene's own clock. It may start anywhere, and rises by 1 with each step. */
  readonly tick: number;
  /** True once the episode has ended or timed out. It is not stepped after that. */
  readonly done: boolean;
  /** Returns the current observation, without side effects. It may reuse and overwrite the same object each time. */
  observe(): Observation;
  /** Advances one tick. When no new action is due, the emulator passes the action of the waiting rule. */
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

/** Describes an observation in text. */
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
  /** The figures to draw, with the player first. */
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
  /** The metrics by name. The first is the default. */
  readonly metrics: Readonly<Record<string, Metric>>;
  start(seed: number): Episode<Observation, Action>;

  /** All actions, if there are few enough to name. */
  readonly actions?: readonly Candidate<Action>[];
  /** True if actions are discrete, so that they cannot be averaged. Named actions imply it. */
  readonly isDiscrete?: boolean;
  /** True if discrete actions also have continuous parts, such as arm targets beside an open-or-close gripper. */
  readonly hasContinuousParts?: boolean;
  /** The actions that are available now, if that changes between decisions. The default is `actions`. */
  candidates?(observation: Observation): readonly Candidate<Action>[];
  /**
   * Further choices within one action, such as a weapon, by their key in the action. Every candidate has a value for
   * each.
   */
  questions?(observation: Observation): Readonly<Record<string, readonly Candidate[]>>;
  /** What the `switch` command needs to know of this scene. */
  readonly commands?: Partial<Commands<Observation, Candidate<Action>>>;
  /** Functions that describe an observation in text, by style. The first is the default. */
  readonly sentences?: Readonly<Record<string, Sentence<Observation>>>;
  /** The policy that others are measured against. */
  readonly teacher?: Policy<Observation, Action>;
  /** The teacher's rules applied to the sentence alone, which shows what the sentence leaves out. */
  readonly sentenceTeacher?: Policy<Observation, Action>;
  /** Further scripted policies, by name. */
  readonly policies?: Readonly<Record<string, Policy<Observation, Action>>>;
  readonly topView?: TopView<Observation>;
}

/** Returns the same episode with its `step`, and perhaps its `counts` or `observe`, replaced. */
export function steppedBy<Observation, Action>(
  episode: Episode<Observation, Action>,
  step: (action: Action) => void,
  { counts = (): Counts => episode.counts(), observe = (): Observation => episode.observe() } = {},
): Episode<Observation, Action> {
  return {
    get tick() {
      return episode.tick;
    },
    get done() {
      return episode.done;
    },
    observe,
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

/** A scene whose actions are commands that last several ticks, with all the optional parts that the switch uses. */
export interface CommandScene<Observation = unknown, Action = unknown> extends Scene<Observation, Action> {
  candidates(observation: Observation): readonly Candidate<Action>[];
  readonly sentences: NonNullable<Scene<Observation, Action>["sentences"]>;
  readonly commands: Commands<Observation, Candidate<Action>>;
}

export function takesCommands({ commands, candidates, sentences = {} }: Omit<Scene, "start">): boolean {
  return Boolean(commands?.restate && candidates) && Object.keys(sentences).length > 0;
}
