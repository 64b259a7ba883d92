import { batchesFor } from "../../experiment/play-trials.js";
import { listSeeds, seedBatches } from "../../io/seeds.js";
import type { PolicySpec } from "../../loaders/policies.js";
import type { InputOf, OutputOf } from "../../run/job.js";
import type { Session } from "../../run/session.js";
import { NO_WAITING_SCHEDULE } from "../../schedules/schedules.js";
import { type EpisodeRow, groupBy, nameOfSide, TEACHER, totalOf } from "../../stats/rows.js";
import type { KeptReply } from "../../switch/kept-replies.js";
import { type Causes, mergeCauses } from "../../switch/record.js";
import type { Route } from "../../switch/route.js";
import { switchJob } from "./job.js";
import type { SwitchResult } from "./result.js";
import type { SwitchSetup } from "./setup.js";

/** What sets one arm apart from the gated one. */
type ArmRules = Partial<Pick<InputOf<typeof switchJob>, "mode" | "thinkingTime" | "chance">> & {
  readonly policy?: PolicySpec;
  readonly logGames?: number;
};

export interface PlayedArm {
  readonly rows: readonly EpisodeRow[];
  readonly causes: Causes;
  readonly log: string;
  /** Of the first seed. */
  readonly route: Route;
}

export type PlayedArms = { readonly [Name in keyof SwitchResult["arms"]]: PlayedArm };

/** Plays arms one after another. A question that an earlier arm has asked gets the same reply, which pairs them. */
export class ArmPlayer {
  /** Of every arm so far. */
  readonly rows: EpisodeRow[] = [];
  readonly replies: KeptReply[];

  constructor(
    private readonly session: Session,
    private readonly setup: SwitchSetup,
    private readonly gameOf: ReadonlyMap<number, number>,
  ) {
    this.replies = [...setup.kept];
  }

  /** The gated thinker and all that it is compared with. The decision log covers its first `logGames` games. */
  async playAll(logGames: number): Promise<PlayedArms> {
    const { teacher } = this.setup.experiment;
    const actor = await this.play("actor", { mode: "off" });
    const gated = await this.play("gated", { logGames });
    const chance = totalOf(gated.rows, "thoughts") / (totalOf(gated.rows, "gateChecks") || 1);
    return {
      actor,
      gated,
      instant: await this.play("instant", { thinkingTime: NO_WAITING_SCHEDULE }),
      rule: await this.play("rule", { mode: "rule" }),
      random: await this.play("random", { chance }),
      ...(teacher && { teacher: await this.play(TEACHER, { policy: teacher, mode: "off" }) }),
    };
  }

  async play(arm: string, own: ArmRules): Promise<PlayedArm> {
    const { session, gameOf } = this;
    const { experiment, actor, gate: rules, thinker } = this.setup;
    const {
      policy = actor.policy,
      mode = rules.mode,
      thinkingTime = this.setup.thinkingTime,
      chance,
      logGames = 0,
    } = own;
    const { setup, seeds } = experiment;
    const schedule = actor.schedule.text;
    const thinks = mode !== "off" && mode !== "rule";
    const callsServer = thinks && (thinker.kind === "chat" || thinker.kind === "policy");
    const known = groupBy(thinks ? this.replies : [], ({ seed }) => seed);
    const inputs = (callsServer ? seedBatches(seeds, 1) : batchesFor(experiment, policy, seeds)).map(
      (batch) => ({
        ...{ setup, arm, policy, schedule: actor.schedule, rules, thinker, mode, thinkingTime, chance },
        seeds: batch,
        known: listSeeds(batch).flatMap((seed) => known.get(seed) ?? []),
        logBelow: seeds.first + logGames,
        ...(batch.first === seeds.first && { mappedSeed: seeds.first }),
      }),
    );
    const activity = `playing ${arm}`;
    // Where calls are timed, none may queue behind another at the server. Later arms take the kept times too.
    const outputs =
      callsServer && this.setup.thinkingTime === null
        ? await this.runSerially(inputs, activity)
        : await session.run(switchJob, inputs, activity);

    const hasTriggers = rules.triggers.length > 0 || !rules.ignoresScene || rules.judge !== undefined;
    const neverAsks = mode === "off" || mode === "narrate" || (chance ?? Number(hasTriggers)) === 0;
    const isActorAlone =
      neverAsks && policy === actor.policy && arm !== "actor" && experiment.unit === "seed";
    const copy = isActorAlone && { sameAs: nameOfSide({ arm: "actor", schedule }) };
    const rows = outputs
      .flatMap(({ outcomes }) => outcomes)
      .map((outcome, index) => {
        const seed = seeds.first + index;
        return { arm, schedule, seed, game: gameOf.get(seed) ?? seed, ...outcome, ...copy };
      });
    for (const row of rows) this.rows.push(row);
    for (const { replies } of outputs) this.replies.push(...replies);
    return {
      rows,
      causes: mergeCauses(outputs.map(({ causes }) => causes)),
      log: outputs.map(({ log }) => log).join(""),
      route: outputs[0].route ?? { legs: [], thoughts: [] },
    };
  }

  private async runSerially(
    inputs: readonly InputOf<typeof switchJob>[],
    activity: string,
  ): Promise<OutputOf<typeof switchJob>[]> {
    const outputs = [];
    for (const input of inputs) {
      outputs.push(...(await this.session.run(switchJob, [input])));
      this.session.context.onProgress?.({ activity, done: outputs.length, total: inputs.length });
    }
    return outputs;
  }
}
