import { gapTicks } from "../../emulator/gaps.js";
import type { CommandScene } from "../../engine/commands.js";
import type { Player } from "../../engine/policy.js";
import { type ArmSpec, loadArm } from "../../experiment/loaded-arm.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { resolveThinker, type ThinkerSpec } from "../../loaders/thinkers.js";
import { defineJob } from "../../run/job.js";
import { timingOf } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { randomGate, TriggerGate, type TriggerRules } from "../../switch/gate.js";
import { type KeptReply, keeping } from "../../switch/kept-replies.js";
import type { PlanRules } from "../../switch/plan.js";
import { type Mode, SwitchPlayer } from "../../switch/player.js";
import { noCauses, Recorder } from "../../switch/record.js";

export interface SwitchArmSpec extends ArmSpec {
  readonly seeds: SeedRange;
  readonly mode: Mode;
  readonly rules: TriggerRules & PlanRules;
  /** Puts the random gate in place of the triggers. */
  readonly chance?: number;
  readonly thinker: ThinkerSpec;
  /** A schedule, whose gaps are the thinking times. Null takes each reply's measured time. */
  readonly thinkingTime: ScheduleSpec | null;
  /** Replies that these seeds already have, from other arms or from a file. */
  readonly known: readonly KeptReply[];
  /** The decision log covers the seeds below this. */
  readonly logBelow: number;
}

/** Plays one episode for each seed, with the arm's policy as the actor of a switch. */
export const switchJob = defineJob("switch", import.meta.url, async (input: SwitchArmSpec, machine) => {
  const { setup, mode, rules, chance, thinkingTime } = input;
  const loaded = await loadArm(input, machine);
  const scene = loaded.scene as CommandScene;
  const replies: KeptReply[] = [];
  const source = await resolveThinker(input.thinker, scene, setup.scene, machine);
  const thinker = input.thinker.kind === "oracle" ? source : keeping(source, input.known, replies);
  const gaps = thinkingTime === null ? undefined : timingOf(thinkingTime, loaded.scene).gaps;
  const causes = noCauses();
  const log: string[] = [];

  const outcomes = [];
  for (const seed of listSeeds(input.seeds)) {
    const recorder = new Recorder(seed, causes, seed < input.logBelow ? log : undefined);
    const start = (): Player =>
      new SwitchPlayer({
        scene,
        seed,
        actor: loaded.policy.start(seed),
        mode,
        gate: chance === undefined ? new TriggerGate(rules) : randomGate(chance, seed),
        rules,
        thinker,
        thinkingTicks: gaps?.(seed) ?? (({ latencyMs = 0 }) => gapTicks(latencyMs, scene.tickMs)),
        onEvent: recorder.note,
      });
    const { ticks, decisions, counts } = await loaded.play(seed, {}, { start });
    outcomes.push({ ticks, decisions, counts: { ...counts, ...recorder.counts } });
  }
  return { outcomes, causes, replies, log: log.join("") };
});
