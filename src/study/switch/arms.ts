import type { PolicySpec } from "../../catalog/specs.js";
import type { ThinkerSpec } from "../../catalog/thinkers.js";
import { listSeeds, seedBatches } from "../../io/seeds.js";
import { type EpisodeRow, groupBy } from "../../stats/rows.js";
import type { KeptReply } from "../../switch/kept-replies.js";
import { type Causes, mergeCauses } from "../../switch/record.js";
import { batchesFor } from "../experiment/cells.js";
import type { Experiment } from "../experiment/experiment.js";
import type { SwitchJob } from "../jobs/switch.js";
import type { Session } from "../run/session.js";

/** What all arms have in common. */
export interface Troupe {
  readonly actor: PolicySpec;
  readonly schedule: string;
  readonly rules: SwitchJob["input"]["rules"];
  readonly thinker: ThinkerSpec;
  /** The thinking time is measured, so calls must not queue behind each other at the server. */
  readonly isSerial: boolean;
  readonly gameOf: ReadonlyMap<number, number>;
}

/** What sets one arm apart. */
export type ArmRules = Pick<SwitchJob["input"], "mode" | "thinkingTime" | "chance"> & {
  readonly policy?: PolicySpec;
  readonly logGames?: number;
};

export interface PlayedArm {
  readonly rows: readonly EpisodeRow[];
  readonly causes: Causes;
  readonly log: string;
}

/** Plays arms one after another. A question that an earlier arm has asked gets the same reply, which pairs them. */
export class ArmPlayer {
  /** Of every arm so far. */
  readonly rows: EpisodeRow[] = [];

  constructor(
    private readonly session: Session,
    private readonly experiment: Experiment,
    private readonly troupe: Troupe,
    /** Grows with each arm. */
    readonly replies: KeptReply[],
  ) {}

  async play(
    arm: string,
    { policy = this.troupe.actor, logGames = 0, ...own }: ArmRules,
  ): Promise<PlayedArm> {
    const { session, experiment } = this;
    const { setup, seeds } = experiment;
    const { schedule, rules, thinker, gameOf } = this.troupe;
    const thinks = own.mode === "switch" || own.mode === "advise";
    const callsServer = thinks && thinker.kind === "chat";
    const known = groupBy(thinks ? this.replies : [], ({ seed }) => seed);
    const inputs = (callsServer ? seedBatches(seeds, 1) : batchesFor(experiment, policy, seeds)).map(
      (batch) => ({
        ...{ setup, arm, policy, schedule, rules, thinker, ...own },
        seeds: batch,
        known: listSeeds(batch).flatMap((seed) => known.get(seed) ?? []),
        logBelow: seeds.first + logGames,
      }),
    );
    const activity = `playing ${arm}`;
    const outputs =
      callsServer && this.troupe.isSerial
        ? await this.runSerially(inputs, activity)
        : await session.run<SwitchJob>("switch", inputs, activity);

    const rows = outputs
      .flatMap(({ outcomes }) => outcomes)
      .map((outcome, index) => {
        const seed = seeds.first + index;
        return { arm, schedule, seed, game: gameOf.get(seed) ?? seed, ...outcome };
      });
    for (const row of rows) this.rows.push(row);
    for (const { replies } of outputs) this.replies.push(...replies);
    return {
      rows,
      causes: mergeCauses(outputs.map(({ causes }) => causes)),
      log: outputs.map(({ log }) => log).join(""),
    };
  }

  private async runSerially(
    inputs: readonly SwitchJob["input"][],
    activity: string,
  ): Promise<SwitchJob["output"][]> {
    const outputs = [];
    for (const input of inputs) {
      outputs.push(...(await this.session.run<SwitchJob>("switch", [input])));
      this.session.context.onProgress?.({ activity, done: outputs.length, total: inputs.length });
    }
    return outputs;
  }
}
