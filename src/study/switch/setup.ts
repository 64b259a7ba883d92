// From the options of `switch` to what its arms need.
import type { z } from "zod";
import { scheduleFile } from "../../catalog/schedule-spec.js";
import { resolveTiming, scheduleNotes } from "../../catalog/schedules.js";
import type { ThinkerSpec } from "../../catalog/thinkers.js";
import { gapTicks } from "../../emulator/gaps.js";
import { InputError } from "../../io/input-error.js";
import { parseDurationMs } from "../../io/quantities.js";
import { countSeeds } from "../../io/seeds.js";
import { TRIGGERS } from "../../switch/gate.js";
import { type KeptReply, readReplies } from "../../switch/kept-replies.js";
import { PAPER_GAME_MS, scaleWindows } from "../../switch/windows.js";
import { type Cell, cellsOf } from "../experiment/cells.js";
import { type Experiment, prepareExperiment } from "../experiment/experiment.js";
import type { InspectCommandsJob } from "../jobs/inspect-commands.js";
import { createPlan, pathsOf } from "../run/plan.js";
import type { Session } from "../run/session.js";
import type { switchOptions } from "./options.js";
import type { SwitchResult } from "./result.js";
import { thinkerOf } from "./thinker-options.js";

const MEASURED = "measured";

export interface SwitchSetup {
  /** Its plan has the thinker's files too. */
  readonly experiment: Experiment;
  readonly actor: Cell;
  readonly gate: SwitchResult["gate"];
  readonly thinker: ThinkerSpec;
  /** As the user states it, and as the schedule whose gaps it takes, which is null where it is measured. */
  readonly thinkTime: string;
  readonly thinkingTime: string | null;
  /** The replies of a replay. */
  readonly kept: readonly KeptReply[];
  /** About the most that the gate can open in one arm. */
  readonly mostThoughts: number;
}

function thinkingSchedule(text: string, thinker: ThinkerSpec): string | null {
  if (text.toLowerCase() !== MEASURED)
    return /^latency:/i.test(text) ? text : `fixed:${parseDurationMs(text, "--think-time")}ms`;
  if (thinker.kind !== "oracle") return null;
  throw new InputError("--think-time: the oracle has no time to measure. State one, such as 1s.");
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
  const ticksOf = (text: string, flag: string): number => {
    const durationMs = parseDurationMs(text, flag);
    return durationMs && gapTicks(durationMs, tickMs);
  };
  const windows = {
    ...scaleWindows(windowScale, tickMs),
    ...(coolDown !== undefined && { coolDown: ticksOf(coolDown, "--cool-down") }),
  };
  const triggers = TRIGGERS.filter((trigger) => options.triggers.includes(trigger));
  return {
    mode,
    triggers,
    unsureBelow,
    commit,
    minHoldTicks: ticksOf(minHold, "--min-hold"),
    windowScale,
    windows,
  };
}

export async function prepareSwitch(
  session: Session,
  options: z.output<typeof switchOptions>,
): Promise<SwitchSetup> {
  const experiment = await prepareExperiment(session, "switch", options);
  const { setup, facts, teacher, seeds, plan } = experiment;
  const [{ gameMs }] = await session.run<InspectCommandsJob>("inspect-commands", [{ scene: setup.scene }]);
  const cells = experiment.arms.flatMap((arm) =>
    cellsOf(arm, arm.schedule ? [arm.schedule] : experiment.schedules),
  );
  if (cells.length > 1) throw new InputError("switch takes one actor as --policy, and one schedule.");
  const thinker = thinkerOf(options, teacher);
  const { thinkTime = thinker.kind === "oracle" ? "1s" : MEASURED } = options;
  const thinkingTime = thinkingSchedule(thinkTime, thinker);
  if (thinkingTime) {
    resolveTiming(thinkingTime, facts);
    session.note(...scheduleNotes(thinkingTime));
  }
  const replay = thinker.kind === "replay" ? thinker.path : undefined;
  const { files } = createPlan("switch", {}, pathsOf([replay, scheduleFile(thinkTime)]));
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
