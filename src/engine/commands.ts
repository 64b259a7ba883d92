import type { Candidate, Scene } from "./scene.js";

/** How far an executor has come with the command in force. */
export type CommandStatus = "running" | "arrived" | "blocked" | "unavailable";

/** What a gate reads of an observation. Positions are in the scene's units. */
export interface Situation {
  readonly x: number;
  readonly y: number;
  readonly health: number;
  readonly enemyInSight: boolean;
  /** The name of the command that `status` is about. */
  readonly command: string;
  readonly status: CommandStatus;
}

/** What a scene adds when its actions are commands that outlast a tick. */
export interface Commands<Observation = unknown, Action = unknown> {
  /** What an actor or a thinker is asked to achieve. */
  readonly instructions: string;
  /** About how long a well-played game lasts. The gate's windows are scaled to it. */
  readonly gameMs: number;
  /** The command that looks for something new, which the rule control falls back on. */
  readonly explore: string;
  situation(observation: Observation): Situation;
  /** The same observation with advice at the end of its sentence, or with its candidates in another order. */
  restate(
    observation: Observation,
    changes: { readonly advice?: string; readonly options?: readonly Candidate<Action>[] },
  ): Observation;
}

/** A scene on which an actor can be gated and a thinker asked. */
export interface CommandScene<Observation = unknown, Action = unknown> extends Scene<Observation, Action> {
  candidates(observation: Observation): readonly Candidate<Action>[];
  readonly sentences: NonNullable<Scene<Observation, Action>["sentences"]>;
  readonly commands: Commands<Observation, Action>;
}

/** Whether a scene has all that a gate and a thinker need. */
export function takesCommands(scene: Omit<Scene, "start">): scene is CommandScene {
  const { commands, candidates, sentences = {} } = scene as Partial<CommandScene>;
  return !!commands && !!candidates && Object.keys(sentences).length > 0;
}
