import type { Client } from "../../emulator/client.js";
import type { RunOutcome } from "../../emulator/scene-runner.js";
import type { Stepper } from "../../emulator/stepper.js";
import type { Timeline } from "../../emulator/timeline.js";
import { LookAhead } from "./blocks.js";
import { type Counted, outcomeOf, type Progress } from "./progress.js";

/** An episode that Python plays stretch by stretch, each as far as the next observation. */
export class Stretches<Action> {
  readonly stepper: Stepper<Action>;
  /** The tick at which the latest stretch began. */
  from = 0;
  /** Whether it ends in an observation, which the stepper must be given an answer to. */
  isObserved = false;
  private readonly ahead: LookAhead<Action>;
  private actions: Action[] = [];
  /** The stepper runs past the episode's end, so what it has counted is kept for each step from `from` on. */
  private counted: Counted[] = [];

  constructor(timeline: Timeline, client: Client<Action>) {
    this.ahead = new LookAhead(timeline, client, (action) => {
      this.actions.push(action);
      this.counted.push(this.countedNow());
    });
    this.stepper = this.ahead.stepper;
  }

  /** Plans the next stretch, and gives its actions. */
  next(): Action[] {
    [this.actions, this.counted, this.from] = [[], [this.countedNow()], this.stepper.ticks];
    this.isObserved = this.ahead.advance();
    return this.actions;
  }

  /** For an episode that ended at this tick of the latest stretch. */
  outcome(ticks: number, end: NonNullable<Progress["end"]>): RunOutcome {
    return outcomeOf(ticks, this.stepper.decisions, end, this.counted[ticks - this.from]);
  }

  private countedNow(): Counted {
    const { chunks, skippedTicks } = this.stepper;
    return { chunks, skippedTicks };
  }
}
