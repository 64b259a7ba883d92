import { gapTicks, withRetries } from "../../emulator/gaps.js";
import type { Player } from "../../engine/policy.js";
import { type ArmSpec, loadArm } from "../../experiment/loaded-arm.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { framesOf } from "../../loaders/frames.js";
import { urlJudge } from "../../loaders/http/judge.js";
import { resolveRunner } from "../../loaders/scenes.js";
import { resolveThinker, type ThinkerSpec } from "../../loaders/thinkers.js";
import { defineJob } from "../../run/job.js";
import { timingOf } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { commandedIn } from "../../switch/commanded.js";
import { randomGate, TriggerGate } from "../../switch/gate.js";
import { type KeptReply, keeping } from "../../switch/kept-replies.js";
import { noCauses, Recorder } from "../../switch/record.js";
import { type Route, RouteRecorder } from "../../switch/route.js";
import { type Mode, Switch } from "../../switch/switch.js";
import type { SwitchResult } from "./result.js";

export interface SwitchArmSpec extends ArmSpec {
  readonly seeds: SeedRange;
  readonly mode: Mode;
  readonly rules: SwitchResult["gate"];
  /** Puts the random gate in place of the triggers. */
  readonly chance?: number;
  readonly thinker: ThinkerSpec;
  /** A schedule, whose gaps are the thinking times. Null takes each reply's measured time. */
  readonly thinkingTime: ScheduleSpec | null;
  /** Replies that these seeds already have, from other arms or from a file. */
  readonly known: readonly KeptReply[];
  /** The decision log covers the seeds below this. */
  readonly logBelow: number;
  /** The seed whose route is kept. */
  readonly mappedSeed?: number;
}

/** Plays one episode for each seed, with the arm's policy as the actor of a switch. */
export const switchJob = defineJob("switch", import.meta.url, async (input: SwitchArmSpec, machine) => {
  const { setup, mode, rules, chance, thinkingTime } = input;
  const loaded = await loadArm(input, machine);
  const runner = await resolveRunner(setup.scene, machine);
  const scene = commandedIn(runner.scene, setup.scene.name, runner.progress);
  const frame = rules.noFrames ? undefined : framesOf(runner, "To send no pictures, give --no-frames.");
  const judge =
    rules.judge && chance === undefined ? urlJudge(rules.judge.source, rules.judge.model) : undefined;
  const routes = new RouteRecorder();
  const replies: KeptReply[] = [];
  const source = await resolveThinker(input.thinker, scene, setup.scene, machine);
  const thinker = input.thinker.kind === "oracle" ? source : keeping(source, input.known, replies);
  const gaps = thinkingTime === null ? undefined : withRetries(timingOf(thinkingTime, loaded.scene).gaps);
  const causes = noCauses();
  const log: string[] = [];

  const outcomes = [];
  for (const seed of listSeeds(input.seeds)) {
    const recorder = new Recorder(seed, causes, seed < input.logBelow ? log : undefined);
    const start = (): Player =>
      new Switch({
        scene,
        seed,
        actor: loaded.policy.start(seed),
        mode,
        gate: chance === undefined ? new TriggerGate(rules) : randomGate(chance, seed),
        rules,
        thinker,
        thinkingTicks: gaps?.(seed) ?? (({ latencyMs = 0 }) => gapTicks(latencyMs, scene.tickMs)),
        ...{ judge, frame, basics: rules.basics, noRepeats: rules.noRepeats },
        onEvent(event) {
          recorder.note(event);
          if (seed === input.mappedSeed) routes.note(event);
        },
      }).asPausedPlayer();
    const { ticks, decisions, counts } = await loaded.play(seed, {}, { start });
    outcomes.push({ ticks, decisions, counts: { ...counts, ...recorder.counts } });
  }
  return { outcomes, causes, replies, log: log.join(""), route: routes.route as Route | undefined };
});
