import { callsOf } from "../emulator/hidden-queue.js";
import { numbersOf } from "../emulator/noisy-queue.js";
import { statelessPolicy } from "../engine/policy.js";
import type { SeedRange } from "../io/seeds.js";
import { defineJob } from "../run/job.js";
import { type ArmSpec, loadArm } from "./loaded-arm.js";

type Input = ArmSpec & { readonly seeds: SeedRange };

const SAMPLES = 16;

/** What fresh players answer to the first seed's first observation. */
export const firstAnswersJob = defineJob("first-answers", import.meta.url, async (input: Input, machine) => {
  const { play, policy, scene } = await loadArm(input, machine);
  const start = callsOf(policy, input.seeds.first, scene.idle);
  const answers: number[][] = [];
  const sample = async (observation: unknown): Promise<unknown> => {
    while (answers.length < SAMPLES) answers.push(numbersOf(await start()(observation)));
    return scene.idle;
  };
  await play(input.seeds.first, { isEnough: () => true }, statelessPolicy(sample));
  return answers;
});
