// From the options of `switch` to what its arms need.

import type { z } from "zod";
import { gapTicks } from "../../emulator/gaps.js";
import { type Cell, cellsOf } from "../../experiment/cells.js";
import { type Experiment, prepareExperiment, schedulesOf } from "../../experiment/experiment.js";
import { InputError, option } from "../../io/input-error.js";
import { parseDurationMs } from "../../io/quantities.js";
import { countSeeds } from "../../io/seeds.js";
import type { ThinkerSpec } from "../../loaders/thinkers.js";
import { createPlan, pathsOf } from "../../run/result.js";
import type { Session } from "../../run/session.js";
import {
  isLog,
  isScheduleText,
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
import { gameMsOf, thinkerOf } from "./thinker-options.js";

const MEASURED = "measured";

export interface SwitchSetup {
  /** Its plan has the thinker's files too. */
  readonly experiment: Experiment;
  readonly actor: Cell;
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
  tickMs: number,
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
  return {
    mode,
    triggers,
    unsureBelow,
    commit,
    minHoldTicks: ticksOf(minHold, "minHold"),
    windowScale,
    windows,
  };
}

export async function prepareSwitch(
  session: Session,
  options: z.output<typeof switchOptions>,
): Promise<SwitchSetup> {
  const experiment = await prepareExperiment(session, "switch", options);
  const { facts, teacher, seeds, plan } = experiment;
  const gameMs = gameMsOf(experiment);
  const cells = experiment.arms.flatMap((arm) => cellsOf(arm, schedulesOf(arm, experiment)));
  if (cells.length > 1) throw new InputError("switch takes one actor as --policy, and one schedule.");
  const thinker = thinkerOf(options, teacher);
  const { thinkTime = thinker.kind === "oracle" ? "1s" : MEASURED } = options;
  const thinkingTime = thinkingSchedule(thinkTime, thinker);
  if (thinkingTime) {
    timingOf(thinkingTime, facts);
    session.note(...scheduleNotes(thinkingTime));
  }
  const replay = thinker.kind === "replay" ? thinker.path : undefined;
  const { files } = createPlan(
    "switch",
    {},
    pathsOf([replay, thinkingTime ? scheduleFile(thinkingTime) : undefined]),
  );
  const gate = gateOf(options, gameMs, facts.tickMs);
  return {
    experiment: {
      ...experiment,
      plan: { ...plan, options: { ...plan.options, thinkTime }, files: { ...plan.files, ...files } },
    },
    actor: cells[0],
    gate,
    thinker,
    thinkTime,
    thinkingTime,
    kept: replay === undefined ? [] : readReplies(replay),
    mostThoughts: Math.ceil(gameMs / facts.tickMs / (gate.windows.coolDown || 1)) * countSeeds(seeds),
  };
}
