import { asCommanded } from "../../catalog/command-scenes.js";
import type { Host } from "../../catalog/host.js";
import { resolvePolicy } from "../../catalog/policies.js";
import type { PolicySpec } from "../../catalog/specs.js";
import { resolveThinker, type ThinkerSpec } from "../../catalog/thinkers.js";
import { createRandom, randomIndex, shuffled } from "../../engine/random.js";
import { InputError } from "../../io/input-error.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { confidenceOf } from "../../switch/player.js";
import { nameOfDecision, type Occasion, questionAbout, type Reply } from "../../switch/thinker.js";
import { type Seat, type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/** One state, with its options in one order, and what everyone made of it. */
export interface Asked {
  readonly seed: number;
  readonly tick: number;
  readonly order: "fixed" | "shuffled";
  readonly options: readonly string[];
  readonly label: string;
  /** In the order of the job's actors. */
  readonly answers: readonly { readonly choice: string; readonly confidence: number }[];
  readonly reply: Pick<Reply, "choice" | "failure" | "error" | "fallback" | "reasoned">;
}

/** The seated policy plays each seed and labels states drawn from it. The actors and the thinker are asked about those. */
export type AskJob = JobKind<
  "ask",
  Seating & {
    readonly seeds: SeedRange;
    readonly perGame: number;
    readonly actors: readonly PolicySpec[];
    readonly thinker: ThinkerSpec;
  },
  Asked[]
>;

/** A uniform sample of a game's decisions (reservoir sampling), in the order of play. */
async function drawStates(
  seat: Seat,
  seed: number,
  count: number,
): Promise<(Occasion & { decision: unknown })[]> {
  const random = createRandom(seed, "questions");
  const drawn: (Occasion & { decision: unknown })[] = [];
  let seen = 0;
  await seat.play(seed, {
    observer(observation, decision, tick) {
      const place = seen++ < count ? drawn.length : randomIndex(random, seen);
      if (place < count) drawn[place] = structuredClone({ seed, tick, observation, decision });
    },
  });
  return drawn.sort((one, other) => one.tick - other.tick);
}

export async function run(input: AskJob["input"], host: Host): Promise<AskJob["output"]> {
  const sceneSpec = input.setup.scene;
  const seat = await takeSeat(input, host);
  const scene = asCommanded(seat.scene, sceneSpec.name);
  const thinker = await resolveThinker(input.thinker, scene, sceneSpec, host);

  async function askActor(
    spec: PolicySpec,
    { seed, tick, observation }: Occasion,
  ): Promise<Asked["answers"][number]> {
    const player = (await resolvePolicy(spec, sceneSpec, host)).policy.start(seed);
    const choice = nameOfDecision(scene.candidates(observation), await player.decide(observation, tick));
    const confidence = confidenceOf(player);
    if (confidence === null)
      throw new InputError(
        `--policy: ${spec.source} gives no probabilities, so it has no confidence to defer by.`,
      );
    return { choice, confidence };
  }

  const asked: Asked[] = [];
  for (const seed of listSeeds(input.seeds)) {
    for (const { tick, observation: state, decision } of await drawStates(seat, seed, input.perGame)) {
      const fixed = scene.candidates(state);
      const orders = [
        ["fixed", fixed],
        ["shuffled", shuffled(fixed, createRandom(seed, `options at ${tick}`))],
      ] as const;
      for (const [order, options] of orders) {
        const occasion = { seed, tick, observation: scene.commands.restate(state, { options }) };
        const answers = [];
        for (const actor of input.actors) answers.push(await askActor(actor, occasion));
        const { choice, failure, error, fallback, reasoned } = await thinker(
          questionAbout(scene, occasion.observation),
          occasion,
        );
        // A server that is down has given no wrong answer, so the run stops, and can resume.
        if (failure === "server") throw new InputError(`The thinker, on seed ${seed}: ${error}`);
        const label = nameOfDecision(fixed, decision);
        asked.push({
          seed,
          tick,
          order,
          options: options.map(({ name }) => name),
          label,
          answers,
          reply: { choice, failure, error, fallback, reasoned },
        });
      }
    }
  }
  return asked;
}
