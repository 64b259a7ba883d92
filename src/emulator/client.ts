// How answers become each tick's action. When requests go out is the timeline's part of a client.
import { type Decision, isChunk } from "../engine/policy.js";
import { InputError } from "../io/input-error.js";
import { portable } from "../stats/distributions.js";
import { sum } from "../stats/moments.js";

export interface ControlRules {
  /** What a tick without a new action does: repeat the last one (the default), or idle. */
  readonly onSkip?: "repeat" | "idle";
  /** Whether a chunk skips the steps that passed while it was computed (the default), or plays from its start. */
  readonly chunkAlign?: "elapsed" | "start";
}

/** A policy's deployment. At most one of the last three is set. */
export interface ClientSettings {
  /** Requests are at least this many ticks apart. */
  readonly every?: number;
  /** Plays this many actions from a chunk's start, and only then asks again. */
  readonly execute?: number;
  /** The weight of a new chunk, where the one in force covers the same tick. */
  readonly blend?: number;
  /** Each chunk that covers a tick weighs exp(−this) times the one before. */
  readonly ensemble?: number;
}

/** Whether the client says when the next request goes out. */
export function isPaced({ every, execute }: ClientSettings): boolean {
  return (every ?? execute) !== undefined;
}

/** Whether it averages the actions of several chunks. */
export function isMixing({ blend, ensemble }: ClientSettings): boolean {
  return (blend ?? ensemble) !== undefined;
}

/** One answer, and when it counts. Ticks are those of the states that actions produce. */
export class Answer<Action> {
  observedAt = -1;
  arrivesAt = 0;
  inForceAt = 0;
  /** A chunk's actions, the first of which is meant for `firstTick`. */
  actions: readonly Action[] | undefined = undefined;
  firstTick = 0;
  /** Answers form a ring, which grows to the most that are ever pending and is then reused. */
  next: Answer<Action> = this;

  /** Without a chunk, the answer itself. */
  constructor(public action: Action) {}

  /** The last tick for which it has an action of its own. */
  get lastTick(): number {
    return this.actions ? this.firstTick + this.actions.length - 1 : this.inForceAt;
  }
}

interface Span {
  readonly actions: readonly unknown[];
  readonly firstTick: number;
}

/** The weighted mean of numbers, or of lists or records of them. It stays between them, and so within their bounds. */
function mix(parts: readonly unknown[], weights: readonly number[]): unknown {
  const [first] = parts;
  if (parts.every((part) => typeof part === "number")) {
    const mean = sum(parts.map((part, at) => part * weights[at])) / sum(weights);
    return Math.max(Math.min(...parts), Math.min(mean, Math.max(...parts)));
  }
  const mixAt = (key: string | number): unknown =>
    mix(
      parts.map((part) => Object(part)[key]),
      weights,
    );
  if (Array.isArray(first) || ArrayBuffer.isView(first))
    return (first as unknown[]).map((_, at) => mixAt(at));
  if (typeof first === "object" && first !== null)
    return Object.fromEntries(Object.keys(first).map((key) => [key, mixAt(key)]));
  throw new InputError(`blend= and ensemble= average numbers, but an action holds ${JSON.stringify(first)}.`);
}

/** One episode's client. A timeline is known beforehand, so each chunk is mixed with the earlier ones as it is given. */
export class Client<Action> {
  private readonly repeats: boolean;
  private readonly playsFromStart: boolean;
  private readonly needsChunks?: string;
  /** What a new chunk is mixed with: the chunk in force as it was blended, or for an ensemble all as they came. */
  private earlier: Span[] = [];

  constructor(
    readonly idle: Action,
    private readonly settings: ControlRules & ClientSettings = {},
  ) {
    this.repeats = settings.onSkip !== "idle";
    this.playsFromStart = settings.chunkAlign === "start" || settings.execute !== undefined;
    this.needsChunks = (["execute", "blend", "ensemble"] as const).find(
      (name) => settings[name] !== undefined,
    );
  }

  /** Fills in an answer whose ticks are set. */
  receive(answer: Answer<Action>, decision: Decision<Action>): void {
    if (isChunk(decision)) {
      answer.firstTick = this.playsFromStart ? answer.inForceAt : answer.observedAt + 1;
      answer.actions = this.mixed(
        { actions: decision.actions.slice(0, this.settings.execute), firstTick: answer.firstTick },
        answer.inForceAt,
      );
    } else if (this.needsChunks) {
      throw new InputError(
        `${this.needsChunks}= plays chunks, but the policy gave a single action. Return a chunk, or give queue= if it hands out a chunk one action a call.`,
      );
    } else {
      answer.action = decision;
      answer.actions = undefined;
    }
  }

  /** A tick for which the answer in force has no action follows `onSkip`. */
  actionAt({ action, actions, firstTick, inForceAt }: Answer<Action>, tick: number): Action {
    if (actions === undefined) return this.repeats || tick === inForceAt ? action : this.idle;
    if (tick - firstTick < actions.length) return actions[tick - firstTick];
    return this.repeats ? actions[actions.length - 1] : this.idle;
  }

  private mixed(fresh: Span, landsAt: number): readonly Action[] {
    if (!isMixing(this.settings)) return fresh.actions as Action[];
    const { blend, ensemble } = this.settings;
    const { firstTick } = fresh;
    const spans = [...this.earlier.filter((span) => span.firstTick + span.actions.length > landsAt), fresh];
    const weights =
      blend === undefined
        ? spans.map((_, place) => portable(Math.exp(-(ensemble ?? 0) * place)))
        : [1 - blend, blend];
    // An ensemble goes on for as long as any chunk does. A blend replaces the chunk in force.
    const end = Math.max(
      ...(blend === undefined ? spans : [fresh]).map((span) => span.firstTick + span.actions.length),
    );
    const actions = Array.from({ length: end - firstTick }, (_, at) => {
      const tick = firstTick + at;
      const parts = spans
        .filter((span) => tick - span.firstTick < span.actions.length)
        .map((span) => span.actions[tick - span.firstTick]);
      return tick < landsAt || parts.length === 1 ? parts.at(-1) : mix(parts, weights.slice(0, parts.length));
    });
    this.earlier = blend === undefined ? spans : [{ actions, firstTick }];
    return actions as Action[];
  }
}
