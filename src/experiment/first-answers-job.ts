import { callsOf } from "../emulator/hidden-queue.js";
import { numbersOf } from "../emulator/noisy-queue.js";
import { statelessPolicy } from "../engine/policy.js";
import { InputError } from "../io/input-error.js";
import type { SeedRange } from "../io/seeds.js";
import { defineJob } from "../run/job.js";
import { type ArmSpec, loadArm } from "./loaded-arm.js";

type Input = ArmSpec & { readonly seeds: SeedRange };

const SAMPLES = 16;

class Enough extends InputError {}

/** What fresh players answer to the first seed's first observation. */
export const firstAnswersJob = defineJob("first-answers", import.meta.url, async (input: Input, machine) => {
  const { play, policy, scene } = await loadArm(input, machine);
  const start = callsOf(policy, input.seeds.first, scene.idle);
  const answers: number[][] = [];
  const sample = async (observation: unknown): Promise<never> => {
    while (answers.length < SAMPLES) answers.push(numbersOf(await start()(observation)));
    throw new Enough("");
  };
  await play(input.seeds.first, {}, statelessPolicy(sample)).catch((error) => {
    if (answers.length < SAMPLES) throw error;
  });
  return answers;
});
