import type { RunOutcome } from "../emulator/scene-runner.js";
import type { Episode } from "../engine/scene.js";
import type { Transitions } from "../forecaster/experience.js";
import { exploring } from "../forecaster/exploring.js";
import { listSeeds, type SeedRange } from "../io/seeds.js";
import { identityOf } from "../loaders/forecasters.js";
import { resolveRunner, runsInPython } from "../loaders/scenes.js";
import { defineJob } from "../run/job.js";
import { timingOf } from "../schedules/schedules.js";
import { type ArmSpec, loadArm } from "./loaded-arm.js";

type Explored = RunOutcome & { readonly transitions: Transitions };

/** Plays episodes for a forecaster to learn from, with noise on their actions. */
export const exploreJob = defineJob(
  "explore",
  import.meta.url,
  async (
    input: ArmSpec & { readonly seeds: SeedRange; readonly noise: number; readonly together: boolean },
    machine,
  ) => {
    const { seeds, noise } = input;
    const arm = await loadArm(input, machine);
    if (input.together && arm.playTogether && runsInPython(input.setup.scene))
      return (await arm.playTogether(seeds, { noise })) as Explored[];
    const outcomes: Explored[] = [];
    for (const seed of listSeeds(seeds)) {
      let kept: ReturnType<typeof exploring> | undefined;
      const wrapEpisode = (episode: Episode): Episode => {
        kept = exploring(episode, arm.scene, seed, noise);
        return kept.episode;
      };
      const outcome = await arm.play(seed, { noise, wrapEpisode });
      outcomes.push({ ...outcome, ...(kept && { transitions: kept.transitions() }) } as Explored);
    }
    return outcomes;
  },
);

const SAMPLED_SEEDS = 40;
const SAMPLED_GAPS = 100;

/** Returns what a forecaster is trained for: the scene's identity, and the schedule's median and longest usual gap. */
export const forecastFactsJob = defineJob(
  "forecast-facts",
  import.meta.url,
  async ({ setup, schedule }: Pick<ArmSpec, "setup" | "schedule">, machine) => {
    const runner = await resolveRunner(setup.scene, machine);
    const { gaps, lag, inflight = 1 } = timingOf(schedule, runner.scene);
    const sampled = Array.from({ length: SAMPLED_SEEDS }, (_, seed) =>
      Array.from({ length: SAMPLED_GAPS }, gaps(seed)),
    );
    const sorted = sampled
      .flat()
      .filter((gap) => gap > 0)
      .sort((one, other) => one - other);
    const [medianGap = 1, longestGap = 1] = [0.5, 0.99].map(
      (share) => sorted[Math.floor(share * sorted.length)],
    );
    return {
      identity: identityOf(runner, setup.scene),
      delayTicks: medianGap + lag - 1 + setup.rules.observationDelay,
      longestGap,
      inflight,
    };
  },
);
