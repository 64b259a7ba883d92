import { brierScore } from "./brier.js";
import type { Repeated } from "./examples.js";
import { Network } from "./network.js";
import { softmax } from "./softmax.js";

export interface Checkpoint {
  readonly step: number;
  readonly weights: Float32Array;
}

/** Each takes 1 MB while it waits. */
const MAX_WAITING = 25;

/**
 * Finds the checkpoint with the lowest Brier score on validation.
 *
 * Scoring every row for every checkpoint would take most of the training time. Errors only add up, so a checkpoint is
 * dropped once it passes the best total so far. That comes soon when late checkpoints and hard rows go first.
 */
export class BestStep {
  private readonly waiting: Checkpoint[] = [];
  private readonly rows: (Repeated & { error: number })[];
  private readonly network: Network;
  private lowest = Infinity;

  /** `best` stands until a checkpoint is offered. */
  constructor(
    validation: readonly Repeated[],
    private best: Checkpoint,
  ) {
    this.rows = validation.map(({ example, rows }) => ({ example, rows, error: 0 }));
    this.network = new Network(best.weights);
  }

  offer(checkpoint: Checkpoint): void {
    if (this.waiting.push(checkpoint) === MAX_WAITING) this.find();
  }

  find(): Checkpoint {
    for (const checkpoint of this.waiting.splice(0).reverse()) {
      const total = this.totalUpToLowest(checkpoint);
      if (total >= this.lowest) continue;
      this.best = checkpoint;
      this.lowest = total;
      this.rows.sort((one, other) => other.error - one.error);
    }
    return this.best;
  }

  private totalUpToLowest({ weights }: Checkpoint): number {
    this.network.setWeights(weights);
    let total = 0;
    for (const row of this.rows) {
      const { sentence, candidates, label } = row.example;
      const probabilities = softmax(this.network.forward(sentence, candidates), candidates.length, 1);
      row.error = row.rows * brierScore(probabilities, label);
      total += row.error;
      if (total >= this.lowest) break;
    }
    return total;
  }
}
