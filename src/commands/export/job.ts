import { inHindsight } from "../../emulator/hindsight.js";
import { type Decision, isChunk } from "../../engine/policy.js";
import { type ArmSpec, loadArm } from "../../experiment/loaded-arm.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { type PolicySpec, resolvePolicy } from "../../loaders/policies.js";
import { defineJob } from "../../run/job.js";
import { type Entry, PartWriter } from "./columns.js";
import { addEntries, stacked, wholeEntry } from "./entries.js";

interface Collection extends ArmSpec {
  /** The arm's policy is in control. Without this it is the teacher too. */
  readonly teacher?: PolicySpec;
  readonly seeds: SeedRange;
  readonly memory: number;
  /** Begins the paths of this job's files. */
  readonly prefix: string;
}

/** Plays each seed, and writes a row for each decision that lands before its episode ends. */
export const exportJob = defineJob("export", import.meta.url, async (input: Collection, machine) => {
  const arm = await loadArm(input, machine);
  const { idle, sentences = {}, actions } = arm.scene;
  const players = input.teacher
    ? {
        teacher: (await resolvePolicy(input.teacher, input.setup.scene, machine)).policy,
        learner: arm.policy,
        idle,
      }
    : { teacher: arm.policy, idle };
  const areWhole = actions?.every(({ action }) => Number.isInteger(action)) ?? false;
  const asOneValue = (decision: Decision<unknown>): unknown =>
    isChunk(decision) ? stacked(decision.actions) : decision;
  const writer = new PartWriter(input.prefix);
  for (const seed of listSeeds(input.seeds)) {
    const last: unknown[] = [];
    const { policy, schedule } = inHindsight(
      arm.schedule,
      players,
      ({ observation, timing, decision, taught, landsAt }) => {
        const row = new Map<string, Entry>();
        const addAction = (name: string, value: unknown): void => addEntries(row, name, value, areWhole);
        addEntries(row, "observation", observation);
        for (const [style, write] of Object.entries(sentences))
          row.set(`sentence/${style}`, write(observation));
        const { awaited = 0 } = timing;
        const before = isChunk(decision) ? stacked(decision.actions.map(() => idle)) : idle;
        const arrived = Array.from({ length: input.memory }, (_, place) => last[awaited + place] ?? before);
        if (input.memory > 0) addAction("last_decisions", stacked(arrived));
        last.unshift(asOneValue(decision));
        last.splice(1 + awaited + input.memory);
        for (const [name, value] of Object.entries({
          seed,
          tick: timing.tick,
          delay: timing.delay ?? -1,
          lands_at: landsAt,
        }))
          row.set(name, wholeEntry(value));
        addAction("action_in_force", timing.action);
        addAction("decision", asOneValue(decision));
        addAction("teacher_at_observation", asOneValue(taught));
        return (atLanding) => {
          addAction("teacher_at_landing", asOneValue(atLanding));
          writer.add(row);
        };
      },
    );
    await arm.play(seed, {}, policy, schedule);
  }
  return writer.close();
});
