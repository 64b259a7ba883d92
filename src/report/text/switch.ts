import type { SwitchResult } from "../../study/switch/result.js";
import { describeSample, describeTiming } from "../findings/split.js";
import {
  ARM_NAMES,
  describeBreakEven,
  describeOutcome,
  describeThinker,
  switchFormat,
} from "../findings/switch.js";
import { fixed, grouped, milliseconds, percent } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";

function listCounts(counts: Readonly<Record<string, number>>): string {
  return Object.entries(counts)
    .sort(([, one], [, other]) => other - one)
    .map(([name, times]) => `${name} ${grouped(times)}`)
    .join(", ");
}

export function switchHeading(result: SwitchResult): string {
  const { scene, metric, actor, schedule, timing, gate } = result;
  const { mode, triggers, commit, windowScale, windows } = gate;
  return [
    `${scene}: ${metric}, ${describeSample(result)}`,
    describeTiming(timing),
    `actor ${actor} on ${schedule}; thinker ${describeThinker(result)}`,
    `mode ${mode}${commit ? " with commitment" : ""}; triggers ${triggers.join(", ") || "none"}; ` +
      `windows × ${Number(windowScale.toPrecision(2))}, cool-down ${milliseconds(Math.round(windows.coolDown * timing.tickMs))}`,
  ].join("\n");
}

export function armCells(result: SwitchResult): string[][] {
  const format = switchFormat(result);
  const arms = Object.entries(result.arms).map(([name, arm]) => [
    ARM_NAMES[name as keyof typeof ARM_NAMES],
    format.plain(arm.score),
    name === "actor" ? "" : format.plain(arm.gain),
    ...(arm.thoughts > 0
      ? [fixed(arm.thoughtsPerMinute, 1), percent(arm.guidedShare), percent(arm.overriddenShare)]
      : ["", "", ""]),
  ]);
  return [["", "Score", "Gain", "Opens/min", "Guided", "Overridden"], ...arms];
}

/** About the gated thinker. It has no header. */
export function gatedCells(result: SwitchResult): string[][] {
  const format = switchFormat(result);
  const { gated } = result.arms;
  return [
    ["Gain over the random gate", format.difference(result.overRandom)],
    ["Gain over the rule control", format.difference(result.overRule)],
    ["Why the gate opened", listCounts(gated.reasons)],
    ["Why plans ended", listCounts(gated.planEnds)],
    ["Why thoughts failed", listCounts(gated.failures)],
    ["Asked a second time", gated.fallbacks > 0 ? grouped(gated.fallbacks) : ""],
  ].filter(([, text]) => text);
}

export function scanCells(result: SwitchResult): string[][] {
  const format = switchFormat(result);
  const times = result.breakEven.scan.map(({ thinkingMs, gain }) => [
    thinkingMs ? milliseconds(thinkingMs) : "instant",
    format.plain(gain),
  ]);
  return [["Thinking time", "Gain"], ...times];
}

export function renderSwitch(result: SwitchResult): string {
  return blocks(
    switchHeading(result),
    table(armCells(result)),
    `The gated thinker\n${table(gatedCells(result), 2)}`,
    result.breakEven.scan.length > 1 && table(scanCells(result), 0),
    `${paragraph(describeOutcome(result))}\n${paragraph(describeBreakEven(result))}`,
  );
}
