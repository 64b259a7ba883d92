// Turns a policy's answers into one action for each tick. The timeline decides when requests are sent.

import { type Decision, isChunk } from "../engine/policy.js";
import type { WaitingRule } from "../engine/scene.js";
import { codedError, InputError, option } from "../io/input-error.js";
import { portable } from "../stats/distributions.js";
import { sum } from "../stats/moments.js";
import { createWaiting } from "./waiting.js";

/**
 * Which of its actions a chunk starts at when it lands. It skips one for each tick since its observation on which a
 * chunk's action was `played`, or one for each tick that has `elapsed`, or it plays from its `start`.
 */
export const ALIGNMENTS = ["played", "elapsed", "start"] as const;
export type Alignment = (typeof ALIGNMENTS)[number];

export interface ControlRules {
  /** The default is `repeat`. */
  readonly onSkip?: WaitingRule;
  /** The default is `played`. */
  readonly chunkAlign?: Alignment;
  /** True if the user has not chosen `onSkip`. A chunk is then refused, since no default suits every robot. */
  readonly needsOnSkip?: boolean;
}

/** How a policy's answers are requested and combined. At most one of `execute`, `blend` and `ensemble` is set. */
export interface ClientSettings {
  /** Requests are at least this many periods apart. */
  readonly every?: number;
  /** Plays this many actions from a chunk's start, and only then asks again. */
  readonly execute?: number;
  /** The weight of a new chunk, where the one in force covers the same tick. */
  readonly blend?: number;
  /** Each chunk that covers a tick weighs exp(−this) times the one before. */
  readonly ensemble?: number;
  /** Overrides `chunkAlign` for this policy. */
  readonly align?: Alignment;
}

export const NO_WAITING_RULE =
  "A policy answers in chunks, so say what the robot plays when no action is due, with --on-skip or ON_SKIP in the scene:\n" +
  "  repeat (the last action) suits position targets and torques, and idle (the idle action) velocities and displacements.\n" +
  "  keep:-1 or keep:6|13 plays the idle action but repeats those components, as for an arm that stands still and keeps its grip.";

/** Returns true if the client, and not the schedule alone, decides when the next request is sent. */
export function isPaced({ every, execute }: ClientSettings): boolean {
  return (every ?? execute) !== undefined;
}

/** Returns true if the client averages the actions of several chunks. */
export function isMixing({ blend, ensemble }: ClientSettings): boolean {
  return (blend ?? ensemble) !== undefined;
}

/** One answer and its timing. An action's tick is the tick of the state that it produces. */
export class Answer<Action> {
  observedAt = -1;
  arrivesAt = 0;
  inForceAt = 0;
  /** The tick whose forecast state it answers, if it had a forecaster. */
  forecastAt: number | undefined = undefined;
  /** For a chunk: an action for each tick from `firstTick` to `lastTick`. */
  actions: readonly Action[] | undefined = undefined;
  firstTick = 0;
  /** The last tick for which it has an action of its own. */
  lastTick = 0;
  /** The tick that the actions were planned from. It is `observedAt`, unless this answer continues an earlier chunk. */
  plannedAt = -1;
  /** Set for a chunk that has no action left when it lands. */
  isExpired = false;
  /** Answers form a ring, which grows to the most that are ever pending and is then reused. */
  next: Answer<Action> = this;

  /** The single action, or a chunk's last. */
  constructor(public action: Action) {}
}

/** Counts the ticks between an answer's observation and its effect on which an earlier chunk supplies the action. */
function ticksPlayedBefore<Action>(answer: Answer<Action>, inForce: Answer<Action>): number {
  let ticks = 0;
  for (let earlier = inForce; earlier !== answer; earlier = earlier.next) {
    const from = Math.max(earlier.inForceAt, answer.observedAt + 1);
    const to = Math.min(earlier.lastTick, earlier.next.inForceAt - 1);
    if (earlier.actions !== undefined && to >= from) ticks += to - from + 1;
  }
  return ticks;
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

/** One episode's client. The timeline is known in advance, so each chunk is mixed with earlier ones on receipt. */
export class Client<Action> {
  private readonly waitAfter: (last: Action) => Action;
  private readonly alignment: Alignment;
  private readonly needsChunks?: string;
  /** What a new chunk is mixed with: the chunk in force as it was blended, or for an ensemble all as they came. */
  private earlier: Span[] = [];

  constructor(
    readonly idle: Action,
    private readonly settings: ControlRules & ClientSettings = {},
  ) {
    const { onSkip = "repeat", chunkAlign = "played", align = chunkAlign, execute } = settings;
    this.waitAfter = createWaiting(onSkip, idle);
    this.alignment = execute === undefined ? align : "start";
    this.needsChunks = (["execute", "blend", "ensemble"] as const).find(
      (name) => settings[name] !== undefined,
    );
  }

  /** Stores a decision in `previous.next`, whose ticks are already set. `inForce` is the answer that is playing now. */
  receive(
    decision: Decision<Action>,
    periodTicks: number,
    previous: Answer<Action>,
    inForce: Answer<Action>,
  ): void {
    const answer = previous.next;
    answer.plannedAt = answer.observedAt;
    if (isChunk(decision)) {
      this.receiveChunk(decision.actions, periodTicks, previous, inForce);
    } else if (this.needsChunks) {
      throw new InputError(
        `${this.needsChunks}= plays chunks, but the policy gave a single action. Return a chunk, or give queue= if it hands out a chunk one action a call.`,
      );
    } else {
      answer.action = decision;
      answer.actions = undefined;
      answer.lastTick = answer.inForceAt + periodTicks - 1;
      answer.isExpired = false;
    }
  }

  /** A tick for which the answer in force has no action follows `onSkip`. */
  actionAt({ action, actions, firstTick, lastTick }: Answer<Action>, tick: number): Action {
    if (tick > lastTick) return this.waitAfter(action);
    return actions === undefined ? action : actions[tick - firstTick];
  }

  private receiveChunk(
    given: readonly Action[],
    periodTicks: number,
    previous: Answer<Action>,
    inForce: Answer<Action>,
  ): void {
    if (this.settings.needsOnSkip)
      throw codedError("needs-waiting-rule", NO_WAITING_RULE, { ...option("onSkip"), isImplied: true });
    const answer = previous.next;
    const { forecastAt, observedAt, inForceAt } = answer;
    const alignment =
      forecastAt === undefined || this.settings.execute !== undefined ? this.alignment : "elapsed";
    const kept = given.slice(0, this.settings.execute);
    const byTick =
      periodTicks === 1 ? kept : kept.flatMap((action) => new Array<Action>(periodTicks).fill(action));
    const skipped =
      alignment === "played"
        ? ticksPlayedBefore(answer, inForce)
        : alignment === "elapsed"
          ? inForceAt - (forecastAt ?? observedAt) - 1
          : 0;
    if (alignment === "played" && skipped >= byTick.length) {
      // LeRobot rejects an expired chunk and keeps its queue, so this client does too.
      const { action, actions, firstTick, lastTick, plannedAt } = previous;
      Object.assign(answer, { action, actions, firstTick, lastTick, plannedAt, isExpired: true });
      return;
    }
    answer.firstTick = inForceAt - skipped;
    answer.actions = this.mixed({ actions: byTick, firstTick: answer.firstTick }, inForceAt);
    answer.action = answer.actions[answer.actions.length - 1];
    answer.lastTick = answer.firstTick + answer.actions.length - 1;
    answer.isExpired = answer.lastTick < inForceAt;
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
