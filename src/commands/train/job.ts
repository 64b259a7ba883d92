import { Decider } from "../../decider/decider.js";
import { LastDecisions } from "../../decider/last-decisions.js";
import type { Model } from "../../decider/model.js";
import { parseModel } from "../../decider/model-file.js";
import { deciderPolicy, wordingOf } from "../../decider/policy.js";
import { inHindsight } from "../../emulator/hindsight.js";
import { around, type Policy } from "../../engine/policy.js";
import { type ArmSpec, type LoadedArm, loadArm } from "../../experiment/loaded-arm.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { defineJob } from "../../run/job.js";
import { Lessons, labelOf, placeAmong } from "./lessons.js";

/** How a decider is trained in hindsight. */
export interface Hindsight {
  readonly lastDecisions: number;
  /** Whose state the teacher labels. `observed` is the control. */
  readonly labels: "landing" | "observed";
}

interface Course extends ArmSpec {
  readonly seeds: SeedRange;
  readonly style: string;
  /** A model file in base64. With one, that decider is in control and the teacher only labels (DAgger). */
  readonly learner?: string;
  readonly hindsight?: Hindsight;
}

async function collectAsObserved(
  arm: LoadedArm,
  { seeds, style }: Course,
  lessons: Lessons,
  model?: Model,
): Promise<void> {
  const wording = wordingOf(arm.scene, style);
  const learner = model && new Decider(model);
  function record(observation: unknown, decision: unknown): unknown {
    const [sentence, candidates] = [wording.sentence(observation), wording.candidates(observation)];
    const label = labelOf(candidates, decision);
    const choice = learner ? learner.decide(sentence, candidates).choice : label;
    lessons.add(sentence, candidates, label, choice);
    return candidates[choice].action;
  }
  const recorder: Policy = {
    start(seed) {
      const teacher = arm.policy.start(seed);
      lessons.beginGame(seed);
      return around(teacher, (observation, tick, timing) => {
        const answer = teacher.decide(observation, tick, timing);
        return answer instanceof Promise
          ? answer.then((decision) => record(observation, decision))
          : record(observation, answer);
      });
    },
  };
  for (const seed of listSeeds(seeds)) await arm.play(seed, {}, recorder);
}

async function collectInHindsight(
  arm: LoadedArm,
  { seeds, style }: Course,
  { lastDecisions, labels }: Hindsight,
  lessons: Lessons,
  model?: Model,
): Promise<void> {
  const wording = wordingOf(arm.scene, style);
  const players = {
    teacher: arm.policy,
    learner: model && deciderPolicy(model, arm.scene),
    idle: arm.scene.idle,
  };
  for (const seed of listSeeds(seeds)) {
    const memory = new LastDecisions();
    lessons.beginGame(seed);
    const { policy, schedule } = inHindsight(arm.schedule, players, ({ observation, decision, taught }) => {
      const sentence = memory.after(wording.sentence(observation), lastDecisions);
      // A scene may refill its list before the decision lands.
      const candidates = [...wording.candidates(observation)];
      const choice = labelOf(candidates, decision);
      memory.add(candidates[choice].name);
      return (atLanding) => {
        const label = labels === "landing" ? placeAmong(candidates, atLanding) : labelOf(candidates, taught);
        // What was not yet on offer cannot be learnt.
        if (label >= 0) lessons.add(sentence, candidates, label, choice);
      };
    });
    await arm.play(seed, {}, policy, schedule);
  }
}

/** Plays each seed, and labels every decision with an action of the arm's policy, which is the teacher. */
export const collectJob = defineJob("collect", import.meta.url, async (input: Course, machine) => {
  const [arm, lessons] = [await loadArm(input, machine), new Lessons()];
  const model = input.learner ? parseModel(Buffer.from(input.learner, "base64"), "the learner") : undefined;
  await (input.hindsight
    ? collectInHindsight(arm, input, input.hindsight, lessons, model)
    : collectAsObserved(arm, input, lessons, model));
  return lessons.output();
});
