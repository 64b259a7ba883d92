// From the options of `switch` to what its arms need.

import type { z } from "zod";
import { gapTicks } from "../../emulator/gaps.js";
import { type Experiment, schedulesOf } from "../../experiment/experiment.js";
import { playJob } from "../../experiment/jobs.js";
import { prepareExperiment } from "../../experiment/prepare.js";
import type { Trial } from "../../experiment/trial.js";
import { trialsOf } from "../../experiment/trial.js";
import { InputError, option } from "../../io/input-error.js";
import { parseDurationMs } from "../../io/quantities.js";
import { countSeeds } from "../../io/seeds.js";
import { parsePolicy } from "../../loaders/arms.js";
import type { PolicySpec } from "../../loaders/policies.js";
import type { ThinkerSpec } from "../../loaders/thinkers.js";
import { hashFiles, pathsOf } from "../../run/result.js";
import type { Session } from "../../run/session.js";
import {
  isLog,
  isScheduleText,
  NO_WAITING_SCHEDULE,
  parseSchedule,
  scheduleFile,
  scheduleNotes,
  timingOf,
} from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { TRIGGERS } from "../../switch/gate.js";
import { type KeptReply, readReplies } from "../../switch/kept-replies.js";
import { PAPER_GAME_MS, scaleWindows } from "../../switch/windows.js";
import type { switchOptions } from "./options.js";
import type { SwitchResult } from "./result.js";
import { filesOfThinker, thinkerOf } from "./thinker-options.js";

const MEASURED = "measured";

export interface SwitchSetup {
  /** Its plan has the thinker's files too. */
  readonly experiment: Experiment;
  readonly actor: Trial;
  readonly gate: SwitchResult["gate"];
  readonly thinker: ThinkerSpec;
  /** As the user states it, and as the schedule whose gaps it takes, which is null where it is measured. */
  readonly thinkTime: string;
  readonly thinkingTime: ScheduleSpec | null;
  /** The replies of a replay. */
  readonly kept: readonly KeptReply[];
  /** About the most that the gate can open in one arm. */
  readonly mostThoughts: number;
}

function thinkingSchedule(text: string, thinker: ThinkerSpec): ScheduleSpec | null {
  const log = isScheduleText(text) && parseSchedule(text);
  if (log && isLog(log) && !log.isConverted) return log;
  if (text.toLowerCase() !== MEASURED)
    return parseSchedule(`fixed:${parseDurationMs(text, option("thinkTime"))}ms`);
  if (thinker.kind !== "oracle") return null;
  throw new InputError("the oracle has no time to measure. State one, such as 1s.", option("thinkTime"));
}

function gateOf(
  options: z.output<typeof switchOptions>,
  gameMs: number,
  { facts: { tickMs, commands }, setup }: Experiment,
  actor: PolicySpec,
): SwitchResult["gate"] {
  const {
    mode,
    unsureBelow,
    commit,
    minHold = "0",
    coolDown,
    windowScale = gameMs / PAPER_GAME_MS,
  } = options;
  const ticksOf = (text: string, name: string): number => {
    const durationMs = parseDurationMs(text, option(name));
    return durationMs && gapTicks(durationMs, tickMs);
  };
  const windows = {
    ...scaleWindows(windowScale, tickMs),
    ...(coolDown !== undefined && { coolDown: ticksOf(coolDown, "coolDown") }),
  };
  const triggers = TRIGGERS.filter((trigger) => options.triggers.includes(trigger));
  const { noFrames, basics, noRepeats } = options;
  if (basics && !commands.basics)
    throw new InputError(`${setup.scene.name} states no basics.`, option("basics"));
  const isLearned = options.triggers.includes("learned") || options.judge !== undefined;
  const judge = options.judge === undefined ? actor : parsePolicy(options.judge);
  if (isLearned && judge.loader !== "server")
    throw new InputError(
      "the learned trigger asks a System One server. Give its URL, or one as the actor.",
      option("judge"),
    );
  const heedsScene = options.triggers.includes("scene") || triggers.length === TRIGGERS.length;
  return {
    mode,
    triggers,
    ...(!heedsScene && { ignoresScene: true }),
    ...(isLearned && { judge }),
    ...{ noFrames, basics, noRepeats },
    unsureBelow,
    commit,
    minHoldTicks: ticksOf(minHold, "minHold"),
    windowScale,
    windows,
  };
}

/** For a scene that does not say how long a game lasts: the first seed's, with no waiting. */
async function longestGameMs(
  session: Session,
  { setup, facts, teacher, seeds }: Experiment,
  actor: Trial,
): Promise<number> {
  const first = { first: seeds.first, last: seeds.first };
  const inputs = [actor.policy, teacher ?? actor.policy].map((policy) => ({
    setup,
    policy,
    schedule: NO_WAITING_SCHEDULE,
    seeds: first,
  }));
  return facts.tickMs * Math.max(...(await session.run(playJob, inputs)).map(([{ ticks }]) => ticks));
}

export async function prepareSwitch(
  session: Session,
  options: z.output<typeof switchOptions>,
): Promise<SwitchSetup> {
  const experiment = await prepareExperiment(session, "switch", options);
  const { facts, teacher, seeds, plan } = experiment;

  const trials = experiment.arms.flatMap((arm) => trialsOf(arm, schedulesOf(arm, experiment)));
  if (trials.length > 1) throw new InputError("switch takes one actor as --policy, and one schedule.");
  const [own] = trials;
  const actor =
    options.noFrames && own.policy.loader === "server"
      ? { ...own, policy: { ...own.policy, frames: 0 } }
      : own;
  const gameMs = facts.commands.gameMs ?? (await longestGameMs(session, experiment, actor));
  const thinker = thinkerOf(options, teacher);
  const thinkerFiles = await filesOfThinker(session, experiment, thinker);
  const { thinkTime = thinker.kind === "oracle" ? "1s" : MEASURED } = options;
  const thinkingTime = thinkingSchedule(thinkTime, thinker);
  if (thinkingTime) {
    timingOf(thinkingTime, facts);
    session.note(...scheduleNotes(thinkingTime));
  }
  const replay = thinker.kind === "replay" ? thinker.path : undefined;
  const files = hashFiles(pathsOf([replay, thinkingTime ? scheduleFile(thinkingTime) : undefined]));
  const gate = gateOf(options, gameMs, experiment, actor.policy);
  return {
    experiment: {
      ...experiment,
      plan: {
        ...plan,
        options: { ...plan.options, thinkTime },
        files: { ...plan.files, ...thinkerFiles, ...files },
      },
    },
    actor,
    gate,
    thinker,
    thinkTime,
    thinkingTime,
    kept: replay === undefined ? [] : readReplies(replay),
    mostThoughts: Math.ceil(gameMs / facts.tickMs / (gate.windows.coolDown || 1)) * countSeeds(seeds),
  };
}
