import { createRandom, randomIndex, shuffled } from "../../engine/random.js";
import type { CommandScene } from "../../engine/scene.js";
import { type ArmSpec, type LoadedArm, loadArm } from "../../experiment/loaded-arm.js";
import { InputError, option } from "../../io/input-error.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { type PolicySpec, resolvePolicy } from "../../loaders/policies.js";
import { resolveThinker, type ThinkerSpec } from "../../loaders/thinkers.js";
import { defineJob } from "../../run/job.js";
import { confidenceOf } from "../../switch/switch.js";
import { nameOfDecision, type Occasion, questionAbout, type Reply } from "../../switch/thinker.js";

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

/** A uniform sample of a game's decisions (reservoir sampling), in the order of play. */
async function drawStates(
  loaded: LoadedArm,
  seed: number,
  count: number,
): Promise<(Occasion & { decision: unknown })[]> {
  const random = createRandom(seed, "questions");
  const drawn: (Occasion & { decision: unknown })[] = [];
  let seen = 0;
  await loaded.play(seed, {
    observer(observation, decision, tick) {
      const place = seen++ < count ? drawn.length : randomIndex(random, seen);
      if (place < count) drawn[place] = structuredClone({ seed, tick, observation, decision });
    },
  });
  return drawn.sort((one, other) => one.tick - other.tick);
}

interface Survey extends ArmSpec {
  readonly seeds: SeedRange;
  readonly perGame: number;
  readonly actors: readonly PolicySpec[];
  readonly thinker: ThinkerSpec;
}

/** The arm's policy plays each seed and labels states drawn from it. The actors and the thinker are asked about those. */
export const askJob = defineJob("ask", import.meta.url, async (input: Survey, machine) => {
  const sceneSpec = input.setup.scene;
  const loaded = await loadArm(input, machine);
  const scene = loaded.scene as CommandScene;
  const thinker = await resolveThinker(input.thinker, scene, sceneSpec, machine);

  async function askActor(
    spec: PolicySpec,
    { seed, tick, observation }: Occasion,
  ): Promise<Asked["answers"][number]> {
    const player = (await resolvePolicy(spec, sceneSpec, machine)).policy.start(seed);
    const choice = nameOfDecision(scene.candidates(observation), await player.decide(observation, tick));
    const confidence = confidenceOf(player);
    if (confidence === null)
      throw new InputError(
        `${spec.source} gives no probabilities, so it has no confidence to defer by.`,
        option("policy"),
      );
    return { choice, confidence };
  }

  const asked: Asked[] = [];
  for (const seed of listSeeds(input.seeds)) {
    for (const { tick, observation: state, decision } of await drawStates(loaded, seed, input.perGame)) {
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
});
