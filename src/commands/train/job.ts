import { Decider } from "../../decider/decider.js";
import { LastDecisions } from "../../decider/last-decisions.js";
import type { Model } from "../../decider/model.js";
import { parseModel } from "../../decider/model-file.js";
import { deciderPolicy, wordingOf } from "../../decider/policy.js";
import { inHindsight } from "../../emulator/hindsight.js";
import { type Policy, wrapPlayer } from "../../engine/policy.js";
import { placeAmong, withAnswers } from "../../engine/questions.js";
import type { Candidate } from "../../engine/scene.js";
import { type ArmSpec, type LoadedArm, loadArm } from "../../experiment/loaded-arm.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { defineJob } from "../../run/job.js";
import { Lessons, labelOf } from "./lessons.js";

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
    const [sentence, questions] = [wording.sentence(observation), arm.scene.questions?.(observation)];
    const teach = (offered: readonly Candidate[], label: number): unknown => {
      const choice = learner ? learner.decide(sentence, offered).choice : label;
      lessons.add(sentence, offered, label, choice);
      return offered[choice].action;
    };
    const candidates = wording.candidates(observation);
    const action = teach(candidates, labelOf(candidates, decision, questions));
    return withAnswers(action, questions, (offered, key) =>
      teach(offered, labelOf(offered, Object(decision)[key])),
    );
  }
  const recorder: Policy = {
    start(seed) {
      const teacher = arm.policy.start(seed);
      lessons.beginGame(seed);
      return wrapPlayer(teacher, (observation, tick, timing) => {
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
    const { policy, schedule } = inHindsight(
      arm.schedule,
      players,
      ({ observation, timing, decision, taught }) => {
        const sentence = memory.after(wording.sentence(observation), lastDecisions, timing.awaited);
        // A scene may refill its list before the decision lands.
        const candidates = [...wording.candidates(observation)];
        const questions = arm.scene.questions?.(observation);
        const choice = labelOf(candidates, decision, questions);
        memory.add(candidates[choice].name);
        return (atLanding) => {
          const right = labels === "landing" ? atLanding : taught;
          const teach = (offered: readonly Candidate[], label: number, chosen: number): void => {
            // What was not yet on offer cannot be learnt.
            if (label >= 0) lessons.add(sentence, offered, label, chosen);
          };
          teach(candidates, placeAmong(candidates, right, questions), choice);
          for (const [key, offered] of Object.entries(questions ?? {}))
            teach(
              offered,
              placeAmong(offered, Object(right)[key]),
              placeAmong(offered, Object(decision)[key]),
            );
        };
      },
    );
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
