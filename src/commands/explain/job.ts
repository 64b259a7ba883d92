// Both jobs ask the policy and the teacher at every decision.

import { LastDecisions } from "../../decider/last-decisions.js";
import { seenInTraining } from "../../decider/model.js";
import { readModel } from "../../decider/model-file.js";
import type { RunOutcome } from "../../emulator/scene-runner.js";
import { type Referee, shadowed, withOtherSeed } from "../../emulator/shadow.js";
import type { Episode } from "../../engine/scene.js";
import { type ArmSpec, loadArm } from "../../experiment/loaded-arm.js";
import { InputError } from "../../io/input-error.js";
import { memoized } from "../../io/memo.js";
import { readableJson } from "../../io/readable-json.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { type PolicySpec, resolvePolicy } from "../../loaders/policies.js";
import { sceneLoaderOf } from "../../loaders/scenes.js";
import { defineJob } from "../../run/job.js";
import { Confusion, type Kind } from "../../stats/confusion.js";
import { afterOpening, keyOfKind, type Opening } from "./opening.js";

type Compared = ArmSpec & {
  readonly teacher: PolicySpec;
  /** Gives the policy draws of its own, since it is the teacher. */
  readonly isControl?: boolean;
};

const MAX_STATE_LENGTH = 200;

const loadModel = memoized(readModel);

/** Lets the policy or the teacher play, and notes what both would choose. */
export const surveyJob = defineJob(
  "survey",
  import.meta.url,
  async (input: Compared & { readonly driver: "policy" | "teacher"; readonly seeds: SeedRange }, machine) => {
    const { setup, driver } = input;
    const { scene, policy: own, play } = await loadArm(input, machine);
    const policy = input.isControl ? withOtherSeed(own) : own;
    if (!scene.actions && !scene.candidates) {
      throw new InputError(
        `explain needs discrete actions, but ${setup.scene.name} names none. A scene lists them as actions or candidates, ` +
          "and a Gymnasium environment needs a Discrete action space.",
      );
    }
    const teacher = await resolvePolicy(input.teacher, setup.scene, machine);
    const path = (await resolvePolicy(input.policy, setup.scene, machine)).model?.path;
    const model = path === undefined ? undefined : loadModel(path);
    const { sentences = {} } = scene;
    const write = sentences[model?.metadata.sentenceStyle ?? Object.keys(sentences)[0]] ?? readableJson;

    const [{ per }] = Object.values(scene.metrics);
    let running: Episode | undefined;
    const wrapEpisode = (episode: Episode): Episode => {
      running = episode;
      return episode;
    };
    const confusion = new Confusion(() => (per === undefined ? undefined : running?.counts()[per]));
    // For a decider: the decisions on a sentence that it never trained on, and the disagreements among them.
    const unseen = { decisions: 0, disagreements: 0 };
    const outcomes: RunOutcome[] = [];
    const openings: Opening[] = [];
    // A user's scene might not repeat, and old decisions would then meet new states.
    const hasOpenings = (): boolean =>
      driver === "policy" &&
      !sceneLoaderOf(setup.scene).isCode &&
      Boolean(policy.isStateless && teacher.policy.isStateless);
    for (const seed of listSeeds(input.seeds)) {
      const memory = new LastDecisions();
      const { decisions, lengths }: Opening = { decisions: [], lengths: {} };
      const observer = hasOpenings()
        ? (_: unknown, decision: unknown) => void decisions.push(decision)
        : undefined;
      const referee: Referee = (choices, observation, tick, timing) => {
        if (observer && choices.differ) lengths[keyOfKind(choices)] ??= decisions.length;
        confusion.count(choices, seed, tick, () => {
          const state = write(observation);
          return state.length > MAX_STATE_LENGTH ? `${state.slice(0, MAX_STATE_LENGTH)}…` : state;
        });
        if (
          model &&
          !seenInTraining(
            model,
            memory.after(write(observation), model.metadata.lastDecisions ?? 0, timing?.awaited),
          )
        ) {
          unseen.decisions++;
          unseen.disagreements += Number(choices.differ);
        }
        memory.add(choices.policy);
        return driver;
      };
      outcomes.push(
        await play(seed, { observer, wrapEpisode }, shadowed(scene, policy, teacher.policy, referee)),
      );
      confusion.endEpisode();
      openings.push({ decisions: decisions.slice(0, Math.max(0, ...Object.values(lengths))), lengths });
    }
    return {
      outcomes,
      tallies: confusion.tallies,
      unseen: model ? unseen : null,
      ...(hasOpenings() && { openings }),
    };
  },
);

type Override = Compared & {
  readonly kind: Kind;
  readonly seeds: readonly number[];
  /** One for each seed. */
  readonly openings?: readonly Opening[];
};

/** Plays the policy with the teacher overriding one kind of error. */
export const overrideJob = defineJob("override", import.meta.url, async (input: Override, machine) => {
  const { setup, kind, openings } = input;
  const { scene, policy, play } = await loadArm(input, machine);
  const { policy: teacher } = await resolvePolicy(input.teacher, setup.scene, machine);
  const corrected = shadowed(scene, input.isControl ? withOtherSeed(policy) : policy, teacher, (choices) =>
    choices.teacher === kind.teacher && choices.policy === kind.policy ? "teacher" : "policy",
  );
  const outcomes: RunOutcome[] = [];
  for (const [index, seed] of input.seeds.entries())
    outcomes.push(
      await play(seed, {}, openings ? afterOpening(corrected, openings[index], kind) : corrected),
    );
  return outcomes;
});
