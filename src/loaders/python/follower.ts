import type { ControlRules } from "../../emulator/client.js";
import type { RunOutcome } from "../../emulator/scene-runner.js";
import type { Timeline } from "../../emulator/timeline.js";
import { type Block, planBlocks } from "./blocks.js";
import { outcomeOf, type Progress, refuseEndless } from "./progress.js";

/** An episode that Python plays block by block. */
export class Follower {
  private readonly blocks: Generator<Block, never>;
  private block?: Block;
  /** Those of the blocks before the latest. */
  private ticks = 0;

  constructor(timeline: Timeline, rules: ControlRules) {
    this.blocks = planBlocks(timeline, rules);
  }

  /** Of the latest block. */
  get awaited(): Block["awaited"] {
    return this.block?.awaited;
  }

  /** As bytes, since writing and parsing the numbers would cost a good part of a cheap environment's step. */
  nextBlock(): string {
    this.ticks += this.block?.decisions.length ?? 0;
    refuseEndless(this.ticks);
    this.block = this.blocks.next().value;
    return Buffer.from(this.block.ticks.buffer).toString("base64");
  }

  /** For an episode that ended at this tick, within the latest block. */
  outcome(ticks: number, end: NonNullable<Progress["end"]>): RunOutcome {
    const [{ decisions, skippedTicks }, last] = [this.block as Block, ticks - this.ticks - 1];
    return outcomeOf(ticks, decisions[last], end, { skippedTicks: skippedTicks?.[last] });
  }
}
