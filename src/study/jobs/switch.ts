import { asCommanded } from "../../catalog/command-scenes.js";
import type { Host } from "../../catalog/host.js";
import { resolveTiming } from "../../catalog/schedules.js";
import { resolveThinker, type ThinkerSpec } from "../../catalog/thinkers.js";
import { gapTicks } from "../../emulator/gaps.js";
import type { EpisodeOutcome } from "../../emulator/play-episode.js";
import type { Player } from "../../engine/policy.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { randomGate, TriggerGate, type TriggerRules } from "../../switch/gate.js";
import { type KeptReply, keeping } from "../../switch/kept-replies.js";
import type { PlanRules } from "../../switch/plan.js";
import { type Mode, SwitchPlayer } from "../../switch/player.js";
import { type Causes, noCauses, Recorder } from "../../switch/record.js";
import { type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/** Plays one episode for each seed, with the seated policy as the actor of a switch. */
export type SwitchJob = JobKind<
  "switch",
  Seating & {
    readonly seeds: SeedRange;
    readonly mode: Mode;
    readonly rules: TriggerRules & PlanRules;
    /** Puts the random gate in place of the triggers. */
    readonly chance?: number;
    readonly thinker: ThinkerSpec;
    /** A schedule, whose gaps are the thinking times. Null takes each reply's measured time. */
    readonly thinkingTime: string | null;
    /** Replies that these seeds already have, from other arms or from a file. */
    readonly known: readonly KeptReply[];
    /** The decision log covers the seeds below this. */
    readonly logBelow: number;
  },
  {
    readonly outcomes: readonly EpisodeOutcome[];
    readonly causes: Causes;
    readonly replies: readonly KeptReply[];
    readonly log: string;
  }
>;

export async function run(input: SwitchJob["input"], host: Host): Promise<SwitchJob["output"]> {
  const { setup, mode, rules, chance, thinkingTime } = input;
  const seat = await takeSeat(input, host);
  const scene = asCommanded(seat.scene, setup.scene.name);
  const replies: KeptReply[] = [];
  const source = await resolveThinker(input.thinker, scene, setup.scene, host);
  const thinker = input.thinker.kind === "oracle" ? source : keeping(source, input.known, replies);
  const gaps = thinkingTime === null ? undefined : resolveTiming(thinkingTime, seat.scene).gaps;
  const causes = noCauses();
  const log: string[] = [];

  const outcomes = [];
  for (const seed of listSeeds(input.seeds)) {
    const recorder = new Recorder(seed, causes, seed < input.logBelow ? log : undefined);
    const start = (): Player =>
      new SwitchPlayer({
        scene,
        seed,
        actor: seat.policy.start(seed),
        mode,
        gate: chance === undefined ? new TriggerGate(rules) : randomGate(chance, seed),
        rules,
        thinker,
        thinkingTicks: gaps?.(seed) ?? (({ latencyMs = 0 }) => gapTicks(latencyMs, scene.tickMs)),
        onEvent: recorder.note,
      });
    const { ticks, decisions, counts } = await seat.play(seed, {}, { start });
    outcomes.push({ ticks, decisions, counts: { ...counts, ...recorder.counts } });
  }
  return { outcomes, causes, replies, log: log.join("") };
}
