import type { Situation } from "../engine/commands.js";
import { createRandom } from "../engine/random.js";
import type { Windows } from "./windows.js";

export const TRIGGERS = ["unsure", "blocked", "stuck", "loop", "novelty"] as const;
export type Trigger = (typeof TRIGGERS)[number];
/** Why a thought starts. A scene's own triggers give their own words. */
export type Reason = Trigger | "failed" | "random" | "learned" | "kill" | "hurt" | (string & {});

/** One question put to the actor, and its own answer, whatever plan overrides it. */
export interface Request extends Situation {
  readonly tick: number;
  readonly choice: string;
  /** The actor's top probability. Null for an actor that gives none. */
  readonly confidence: number | null;
}

/** Decides when to think, within one episode. */
export interface Gate {
  /** Why it is open at this request. It is asked only when a thought could start, and before `record`. */
  reasons(request: Request, planFailed: boolean): Reason[];
  /** Sees every request. */
  record(request: Request): void;
  /** The options that the actor has chosen much of late. */
  repeated?(now: number): string[];
}

export interface TriggerRules {
  readonly triggers: readonly Trigger[];
  /** Set where the scene's own triggers are not heeded. */
  readonly ignoresScene?: boolean;
  readonly unsureBelow: number;
  readonly windows: Windows;
}

export const UNSURE_BELOW = 0.6;
const UNSURE_DECISIONS = 3;
const BLOCKED = { requests: 3, outOf: 6 };
const STUCK = { units: 48, positions: 3 };
const LOOP = { share: 0.8, decisions: 8 };
const CELL_UNITS = 128;
const REPEATED_SHARE = 0.3;

export function hasFailed({ status }: Situation): boolean {
  return status === "blocked" || status === "unavailable";
}

function hasMoved(from: Situation, { x, y = 0, progress = 0 }: Situation): boolean {
  if (x === undefined) return progress !== (from.progress ?? 0);
  const [dx, dy] = [(from.x ?? x) - x, (from.y ?? y) - y];
  return dx * dx + dy * dy >= STUCK.units * STUCK.units;
}

function cellOf({ x = 0, y = 0 }: Situation): number {
  return Math.floor(x / CELL_UNITS) * 0x100_0000 + Math.floor(y / CELL_UNITS);
}

/** The paper's five triggers. Its history is bounded by time and not by count, so it works at any rate of requests. */
export class TriggerGate implements Gate {
  private readonly history: Request[] = [];
  /** How often each option was chosen from `loopStart` on. */
  private readonly choices = new Map<string, number>();
  private loopStart = 0;
  private readonly cells = new Set<number>();
  private bestProgress = Number.NEGATIVE_INFINITY;
  private newAt = 0;

  constructor(private readonly rules: TriggerRules) {}

  reasons(request: Request, planFailed: boolean): Reason[] {
    const fired: Reason[] = this.rules.triggers.filter((trigger) => this[trigger](request));
    if (request.triggers && !this.rules.ignoresScene) fired.push(...request.triggers);
    return planFailed ? [...fired, "failed"] : fired;
  }

  record(request: Request): void {
    const { history, choices, cells } = this;
    const { loop, stuck } = this.rules.windows;
    this.slideLoopWindow(request.tick);
    history.push(request);
    choices.set(request.choice, (choices.get(request.choice) ?? 0) + 1);
    if (this.isNew(request)) this.newAt = request.tick;
    cells.add(cellOf(request));
    this.bestProgress = Math.max(this.bestProgress, request.progress ?? 0);
    // A window holds about one request a tick, so half of a history this long is of no more use.
    const kept = Math.max(loop, stuck, BLOCKED.outOf) + 1;
    if (this.loopStart > 2 * kept) this.loopStart -= history.splice(0, kept).length;
  }

  repeated(now: number): string[] {
    this.slideLoopWindow(now);
    const decisions = this.history.length - this.loopStart;
    return [...this.choices].flatMap(([choice, times]) =>
      times >= REPEATED_SHARE * decisions ? choice : [],
    );
  }

  /** New ground or, in a scene without positions, more progress than ever. */
  private isNew(request: Request): boolean {
    return request.x === undefined
      ? (request.progress ?? 0) > this.bestProgress
      : !this.cells.has(cellOf(request));
  }

  private unsure(): boolean {
    const latest = this.history.slice(-UNSURE_DECISIONS);
    const isUnsure = ({ confidence }: Request): boolean =>
      confidence !== null && confidence < this.rules.unsureBelow;
    return latest.length === UNSURE_DECISIONS && latest.every(isUnsure);
  }

  private blocked(): boolean {
    return this.history.slice(-BLOCKED.outOf).filter(hasFailed).length >= BLOCKED.requests;
  }

  private stuck(request: Request): boolean {
    const { tick, enemyInSight } = request;
    const { history } = this;
    const { stuck, stuckHistory } = this.rules.windows;
    if (enemyInSight || tick < stuckHistory) return false;
    let positions = 1;
    for (let at = history.length - 1; at >= 0 && tick - history[at].tick <= stuck; at--, positions++)
      if (hasMoved(history[at], request)) return false;
    return positions >= STUCK.positions;
  }

  private loop({ tick }: Request): boolean {
    this.slideLoopWindow(tick);
    const decisions = this.history.length - this.loopStart;
    return (
      decisions >= LOOP.decisions &&
      tick - this.history[this.loopStart].tick >= this.rules.windows.loopHistory &&
      Math.max(...this.choices.values()) / decisions >= LOOP.share
    );
  }

  private novelty(request: Request): boolean {
    return request.tick - this.newAt >= this.rules.windows.novelty && !this.isNew(request);
  }

  private slideLoopWindow(now: number): void {
    const { history, choices } = this;
    while (this.loopStart < history.length && now - history[this.loopStart].tick > this.rules.windows.loop) {
      const { choice } = history[this.loopStart++];
      const left = (choices.get(choice) as number) - 1;
      if (left === 0) choices.delete(choice);
      else choices.set(choice, left);
    }
  }
}

/** The control for the triggers: it opens by chance, whatever is happening. */
export function randomGate(chance: number, seed: number): Gate {
  const random = createRandom(seed, "random gate");
  return { reasons: () => (random() < chance ? ["random"] : []), record() {} };
}
