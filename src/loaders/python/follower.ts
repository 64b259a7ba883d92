import type { ControlRules } from "../../emulator/client.js";
import type { RunOutcome } from "../../emulator/scene-runner.js";
import type { Timeline } from "../../emulator/timeline.js";
import { NUMBERS_PER_TICK, planBlocks } from "./blocks.js";
import { outcomeOf, type Progress, refuseEndless } from "./progress.js";

/** An episode that Python plays block by block. */
export class Follower {
  private readonly blocks: Generator<Int32Array, never>;
  private block: Int32Array = new Int32Array();
  /** These two count the blocks before the latest. */
  private ticks = 0;
  private decisions = 0;

  constructor(timeline: Timeline, rules: ControlRules) {
    this.blocks = planBlocks(timeline, rules);
  }

  /** As bytes, since writing and parsing the numbers would cost a good part of a cheap environment's step. */
  nextBlock(): string {
    const played = this.block.length / NUMBERS_PER_TICK;
    this.decisions += this.decisionsWithin(played);
    this.ticks += played;
    refuseEndless(this.ticks);
    this.block = this.blocks.next().value;
    return Buffer.from(this.block.buffer).toString("base64");
  }

  /** For an episode that ended at this tick, within the latest block. */
  outcome(ticks: number, end: NonNullable<Progress["end"]>): RunOutcome {
    return outcomeOf(ticks, this.decisions + this.decisionsWithin(ticks - this.ticks), end);
  }

  private decisionsWithin(ticks: number): number {
    let decisions = 0;
    for (let tick = 0; tick < ticks; tick++) if (this.block[tick * NUMBERS_PER_TICK] > 0) decisions++;
    return decisions;
  }
}
