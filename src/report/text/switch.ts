import type { SwitchResult } from "../../study/switch-result.js";
import { describeSample, describeTiming } from "../findings.js";
import { fixed, grouped, milliseconds, percent } from "../numbers.js";
import {
  ARM_NAMES,
  describeBreakEven,
  describeOutcome,
  describeThinker,
  switchFormat,
} from "../switch-findings.js";
import { blocks, paragraph, table } from "./layout.js";

function listCounts(counts: Readonly<Record<string, number>>): string {
  return Object.entries(counts)
    .sort(([, one], [, other]) => other - one)
    .map(([name, times]) => `${name} ${grouped(times)}`)
    .join(", ");
}

function renderHeading(result: SwitchResult): string {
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

export function renderSwitch(result: SwitchResult): string {
  const format = switchFormat(result);
  const { gated } = result.arms;
  const { scan } = result.breakEven;
  const arms = Object.entries(result.arms).map(([name, arm]) => [
    ARM_NAMES[name as keyof typeof ARM_NAMES],
    format.plain(arm.score),
    name === "actor" ? "" : format.plain(arm.gain),
    ...(arm.thoughts > 0
      ? [fixed(arm.thoughtsPerMinute, 1), percent(arm.guidedShare), percent(arm.overriddenShare)]
      : []),
  ]);
  const details = [
    ["Gain over the random gate", format.difference(result.overRandom)],
    ["Gain over the rule control", format.difference(result.overRule)],
    ["Why the gate opened", listCounts(gated.reasons)],
    ["Why plans ended", listCounts(gated.planEnds)],
    ["Why thoughts failed", listCounts(gated.failures)],
    ["Asked a second time", gated.fallbacks > 0 ? grouped(gated.fallbacks) : ""],
  ].filter(([, text]) => text);
  const times = scan.map(({ thinkingMs, gain }) => [
    thinkingMs ? milliseconds(thinkingMs) : "instant",
    format.plain(gain),
  ]);
  return blocks(
    renderHeading(result),
    table([["", "Score", "Gain", "Opens/min", "Guided", "Overridden"], ...arms]),
    `The gated thinker\n${table(details, 2)}`,
    scan.length > 1 && table([["Thinking time", "Gain"], ...times], 0),
    `${paragraph(describeOutcome(result))}\n${paragraph(describeBreakEven(result))}`,
  );
}
