import { type Example, type Part, partOf } from "../../decider/examples.js";
import type { Model } from "../../decider/model.js";
import { serializeModel } from "../../decider/model-file.js";
import type { Setup } from "../../experiment/loaded-arm.js";
import { codedError, InputError, option } from "../../io/input-error.js";
import { countSeeds, MAX_SEED, type SeedRange, seedBatches } from "../../io/seeds.js";
import type { PolicySpec } from "../../loaders/policies.js";
import type { InputOf } from "../../run/job.js";
import type { Session } from "../../run/session.js";
import { PAUSED_SCHEDULE } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { sum } from "../../stats/moments.js";
import { TEACHER } from "../../stats/rows.js";
import { collectJob, type Hindsight } from "./job.js";

/** Rows are held in memory, and this many take about 1 GB. The default recipe has 390,000. */
const MAX_ROWS = 5_000_000;
const GAMES_PER_JOB = 10;
/** The limit on rows is checked after this many games. */
const GAMES_PER_WAVE = 300;

/** Games that were played for their labels. */
export interface Collection {
  readonly seeds: SeedRange;
  readonly examples: readonly Example[];
  /** The share of decisions at which the policy in control chose another action than its label. */
  readonly disagreement: number;
}

/** Plays games on consecutive seeds, each seed once, and has the teacher label them. */
export class Collector {
  private nextSeed: number;
  private rows = 0;

  constructor(
    private readonly session: Session,
    private readonly source: {
      readonly setup: Setup;
      readonly policy: PolicySpec;
      readonly style: string;
      readonly hindsight?: Hindsight;
    },
    private readonly rules: {
      /** It labels the states that a model reaches. `source.policy` gives the demonstrations. */
      readonly labeller: PolicySpec;
      /** Only one in ten of the rows whose sentence has this text is kept. */
      readonly thin?: string;
    },
    private readonly firstSeed: number,
  ) {
    this.nextSeed = firstSeed;
  }

  /** Every seed that has been played. */
  get seeds(): SeedRange {
    return { first: this.firstSeed, last: this.nextSeed - 1 };
  }

  /** The teacher's own games. */
  demonstrations(games: number, schedule = PAUSED_SCHEDULE): Promise<Collection> {
    return this.collect(games, { schedule, arm: TEACHER });
  }

  /** The states that a model reaches when it is in control on a schedule. */
  onPolicy(games: number, model: Model, schedule: ScheduleSpec): Promise<Collection> {
    const learner = Buffer.from(serializeModel({ ...model, sentenceHashes: new Uint32Array() })).toString(
      "base64",
    );
    return this.collect(games, {
      schedule,
      arm: "the decider in training",
      learner,
      policy: this.rules.labeller,
    });
  }

  /** New demonstrations with exactly as many rows in each part as `others` has. Surplus rows are dropped. */
  async matchVolume(others: readonly Example[]): Promise<Collection> {
    const first = this.nextSeed;
    const missing: Record<Part, number> = { training: 0, validation: 0, calibration: 0 };
    for (const { part } of others) missing[part]++;
    const examples: Example[] = [];
    while (examples.length < others.length) {
      const more = await this.demonstrations(4 * GAMES_PER_JOB);
      for (const example of more.examples) if (missing[example.part]-- > 0) examples.push(example);
    }
    return { seeds: { first, last: this.nextSeed - 1 }, examples, disagreement: 0 };
  }

  private async collect(
    games: number,
    control: Pick<InputOf<typeof collectJob>, "schedule" | "arm" | "learner"> & { policy?: PolicySpec },
  ): Promise<Collection> {
    const seeds = { first: this.nextSeed, last: this.nextSeed + games - 1 };
    if (seeds.last > MAX_SEED) {
      throw new InputError(
        `further games take the seeds that follow, and those end at ${MAX_SEED}.`,
        option("seeds"),
      );
    }
    this.nextSeed += games;
    const examples: Example[] = [];
    const { thin } = this.rules;
    let [decisions, disagreements] = [0, 0];
    for (const wave of seedBatches(seeds, GAMES_PER_WAVE)) {
      const inputs = seedBatches(wave, GAMES_PER_JOB).map((batch) => ({
        ...this.source,
        ...control,
        seeds: batch,
      }));
      for (const output of await this.session.run(collectJob, inputs, "collecting")) {
        disagreements += output.disagreements;
        decisions += sum(output.games.map(({ labels }) => labels.length));
        const isThinned = output.sentences.map((sentence) => thin !== undefined && sentence.includes(thin));
        for (const { seed, sentences, lists, labels } of output.games) {
          const part = partOf(seed - this.firstSeed);
          for (let row = 0; row < labels.length; row++) {
            if (isThinned[sentences[row]] && row % 10 !== 0) continue;
            examples.push({
              sentence: output.sentences[sentences[row]],
              candidates: output.lists[lists[row]],
              label: labels[row],
              part,
            });
          }
        }
      }
      const expected = this.rows + (examples.length * games) / countSeeds({ ...seeds, last: wave.last });
      if (expected > MAX_ROWS) {
        throw codedError(
          "over-limit",
          `These games give about ${Math.round(expected / 1e5) / 10} million rows, and the limit is ` +
            `${MAX_ROWS / 1e6} million. Use fewer --seeds or rounds.`,
        );
      }
    }
    if (examples.length === 0) throw new InputError("The scene's games end before the first decision.");
    this.rows += examples.length;
    return { seeds, examples, disagreement: disagreements / decisions };
  }
}
