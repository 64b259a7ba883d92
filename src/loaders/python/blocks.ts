import { type Controller, type ControlRules, createController } from "../../emulator/controller.js";
import { Stepper } from "../../emulator/stepper.js";
import type { Timeline } from "../../emulator/timeline.js";
import { chunk, type Decision } from "../../engine/policy.js";

/** Most episodes are short, and what is planned past their end is wasted. So blocks start small, and grow. */
const FIRST_BLOCK_TICKS = 512;
const MAX_BLOCK_TICKS = 4096;

/**
 * The `Stepper`, run ahead of an episode that is elsewhere. It notes each tick's action for Python to play later,
 * and can stop short of the next observation, since the real episode may end long before that.
 */
export class LookAhead<Action> {
  private readonly stepper: Stepper<Action>;
  private midway = false;
  private limit = 0;

  constructor(
    timeline: Timeline,
    idle: Action,
    controller: Controller<Action>,
    step: (action: Action) => void,
  ) {
    const self = this;
    const standIn = {
      get done() {
        return self.stepper.ticks >= self.limit;
      },
      step,
    };
    const resumable = {
      observedAt: 0,
      inForceAt: 0,
      next() {
        if (!self.midway) timeline.next();
        this.observedAt = timeline.observedAt;
        this.inForceAt = timeline.inForceAt;
      },
    };
    this.stepper = new Stepper(standIn, resumable, idle, controller);
  }

  get ticks(): number {
    return this.stepper.ticks;
  }

  get decisions(): number {
    return this.stepper.decisions;
  }

  /** Steps to the next observation, which `submit` must answer. False when tick `limit` comes first. */
  advance(limit = this.ticks + MAX_BLOCK_TICKS): boolean {
    this.limit = limit;
    this.midway = !this.stepper.advance();
    return !this.midway;
  }

  submit(decision: Decision<Action>): void {
    this.stepper.submit(decision);
  }
}

/** A stretch of an episode, planned before any of its decisions is known. */
export interface Block {
  /**
   * Four numbers for each tick: how often the policy is asked before the step; whether the oldest pending decision
   * takes over; whether a single action in force plays, or the idle one; and which step of a chunk in force plays.
   */
  readonly ticks: Int32Array;
  /** Whether a chunk that has run out gives way to the idle action. Otherwise its last one repeats. */
  readonly idlesAfterChunk: boolean;
}

export const NUMBERS_PER_TICK = 4;

const [IDLE, SINGLE] = [-1, -2];

/** The endless blocks of one timeline. The real controller is asked what it would do with each kind of decision. */
export function* planBlocks(timeline: Timeline, rules: ControlRules): Generator<Block, never> {
  const control = createController(IDLE, rules);
  const idlesAfterChunk = control(chunk([0]), 1, 1) === IDLE;
  // A chunk that never runs out, and whose actions are their own places in it.
  const steps = [0];
  const endless = chunk(steps);
  let ticks = new Int32Array();
  let filled = 0;
  let asks = 0;

  const note = (takesOver: boolean, plays: boolean, chunkStep: number): void => {
    ticks[filled++] = asks;
    ticks[filled++] = takesOver ? 1 : 0;
    ticks[filled++] = plays ? 1 : 0;
    ticks[filled++] = chunkStep;
    asks = 0;
  };
  const probe: Controller<number> = (_, sinceObserved, inForce) => {
    while (steps.length <= sinceObserved) steps.push(steps.length);
    note(
      inForce === 0,
      control(SINGLE, sinceObserved, inForce) === SINGLE,
      control(endless, sinceObserved, inForce),
    );
    return SINGLE;
  };
  // Before the first decision is in force, the stepper idles without asking its controller.
  const ahead = new LookAhead(timeline, IDLE, probe, (action) => action === IDLE && note(false, false, 0));

  for (let size = FIRST_BLOCK_TICKS; ; size = Math.min(2 * size, MAX_BLOCK_TICKS)) {
    ticks = new Int32Array(size * NUMBERS_PER_TICK);
    filled = 0;
    const limit = ahead.ticks + size;
    for (; ahead.advance(limit); asks++) ahead.submit(SINGLE);
    yield { ticks, idlesAfterChunk };
  }
}
