import { Client, type ControlRules } from "../../emulator/client.js";
import { Stepper } from "../../emulator/stepper.js";
import type { Timeline } from "../../emulator/timeline.js";

/** Most episodes are short, and what is planned past their end is wasted. So blocks start small, and grow. */
const FIRST_BLOCK_TICKS = 512;
const MAX_BLOCK_TICKS = 4096;

/**
 * The `Stepper`, run ahead of an episode that is elsewhere. It notes each tick's action for Python to play later,
 * and can stop short of the next observation, since the real episode may end long before that.
 */
export class LookAhead<Action> {
  readonly stepper: Stepper<Action>;
  private midway = false;
  private limit = 0;

  constructor(timeline: Timeline, client: Client<Action>, step: (action: Action) => void) {
    const self = this;
    const standIn = {
      get done() {
        return self.stepper.ticks >= self.limit;
      },
      step,
    };
    const resumable = {
      periodTicks: timeline.periodTicks,
      observedAt: 0,
      sentAt: 0,
      arrivesAt: 0,
      inForceAt: 0,
      next() {
        if (!self.midway) timeline.next();
        this.observedAt = timeline.observedAt;
        this.sentAt = timeline.sentAt;
        this.arrivesAt = timeline.arrivesAt;
        this.inForceAt = timeline.inForceAt;
      },
    };
    this.stepper = new Stepper(standIn, resumable, client);
  }

  /** Steps to the next observation, which the stepper must be given an answer to. False when tick `limit` comes first. */
  advance(limit = this.stepper.ticks + MAX_BLOCK_TICKS): boolean {
    this.limit = limit;
    this.midway = !this.stepper.advance();
    return !this.midway;
  }
}

export const NUMBERS_PER_TICK = 3;
/** Stands for the idle action among the numbers of answers. */
export const IDLE = -1;

export interface Block {
  /**
   * Three numbers for each tick: how often the policy is asked before the step, how many pending actions land, and
   * whether the action in force plays, or the idle one.
   */
  readonly ticks: Int32Array;
  /** For each time that the policy is asked, how many of its answers are still on their way. Absent if none ever is. */
  readonly awaited?: readonly number[];
  /** The stepper's counts after each tick. */
  readonly decisions: Int32Array;
  readonly skippedTicks?: Int32Array;
}

/** The endless blocks of one timeline, planned for single actions before any of them is known. */
export function* planBlocks(timeline: Timeline, rules: ControlRules): Generator<Block, never> {
  let block: Block;
  let [filled, asks, answers, inForce] = [0, 0, 0, IDLE];
  // Each answer is its own number.
  const ahead = new LookAhead(timeline, new Client(IDLE, rules), (action) => {
    const { ticks, decisions, skippedTicks } = block;
    ticks[NUMBERS_PER_TICK * filled] = asks;
    ticks[NUMBERS_PER_TICK * filled + 1] = Math.max(0, action - inForce);
    ticks[NUMBERS_PER_TICK * filled + 2] = Number(action !== IDLE);
    decisions[filled] = stepper.decisions;
    if (skippedTicks) skippedTicks[filled] = stepper.skippedTicks as number;
    filled++;
    inForce = Math.max(inForce, action);
    asks = 0;
  });
  const stepper: Stepper<number> = ahead.stepper;
  for (let size = FIRST_BLOCK_TICKS; ; size = Math.min(2 * size, MAX_BLOCK_TICKS)) {
    const awaited: number[] = [];
    block = {
      ticks: new Int32Array(size * NUMBERS_PER_TICK),
      decisions: new Int32Array(size),
      skippedTicks: stepper.skippedTicks === undefined ? undefined : new Int32Array(size),
    };
    filled = 0;
    const limit = stepper.ticks + size;
    for (; ahead.advance(limit); asks++) {
      awaited.push(stepper.awaited());
      stepper.submit(answers++);
    }
    yield awaited.some(Boolean) ? { ...block, awaited } : block;
  }
}
