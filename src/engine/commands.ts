/** How far an executor has come with the command in force. */
export type CommandStatus = "running" | "arrived" | "blocked" | "unavailable";

/** What a gate reads of an observation. A scene gives what it has. */
export interface Situation {
  /**
   * Rises when the episode goes well. The gate uses it if there is no position. The default is the first metric so far.
   */
  readonly progress?: number;
  /** The position, in the scene's units. */
  readonly x?: number;
  readonly y?: number;
  readonly health?: number;
  readonly kills?: number;
  readonly enemyInSight?: boolean;
  /** The name of the command that `status` describes. */
  readonly command?: string;
  readonly status?: CommandStatus;
  /** Reasons from the scene itself to ask the thinker now. */
  readonly triggers?: readonly string[];
}

/** What a scene may tell the switch. */
export interface Commands<Observation = unknown, Candidate = unknown> {
  /** What an actor or a thinker is asked to achieve. */
  readonly instructions: string;
  /** Background knowledge of the task, which `--basics` gives to the thinker. */
  readonly basics?: string;
  /** About how long a well-played game lasts. The gate's windows are scaled to it. */
  readonly gameMs: number;
  /** The command that looks for something new, which the rule control falls back on. */
  readonly explore: string;
  /** Walls for the map of routes. The default is the walls of the scene's `topView`. */
  readonly walls?: readonly (readonly [x1: number, y1: number, x2: number, y2: number])[];
  situation(observation: Observation): Situation;
  /** The same observation with advice at the end of its sentence, or with its candidates in another order. */
  restate(
    observation: Observation,
    changes: { readonly advice?: string; readonly options?: readonly Candidate[] },
  ): Observation;
}
