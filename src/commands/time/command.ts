import { latencyTable } from "../../report/latency-table.js";
import { milliseconds, percent, plural } from "../../report/numbers.js";
import { present, type View } from "../../report/view.js";
import type { RunContext } from "../../run/context.js";
import type { Command } from "../command.js";
import { nextRun } from "../next.js";
import { type TimeOptions, type TimeResult, time, timeOptions } from "./time.js";

function timeView(result: TimeResult, context?: RunContext): View {
  const { scene, policy, calls, episodes, warmUp, medianMs, tickMs, lateShare, chunkLength, log } = result;
  const [, held] = /^object:(.*)/.exec(log) ?? [];
  return {
    facts: [`${scene}: ${policy}, one call at a time at the pace of its control loop`],
    next: nextRun(
      "cure",
      result.plan,
      { schedule: held ? log : `latency:${log}`, seeds: undefined },
      context,
    ),
    sections: [
      {
        title: "Latency",
        blocks: [
          latencyTable(
            result,
            `${plural(calls, "call")} and ${plural(episodes, "whole episode")}, after ${warmUp} to warm up`,
          ),
        ],
      },
    ],
    findings: [
      present(
        `${policy} answers in ${milliseconds(medianMs)} at the median, and ${percent(lateShare)} of its answers take longer than a tick of ${milliseconds(tickMs)}.`,
        chunkLength &&
          `A chunk of ${plural(chunkLength, "action")} lasts ${milliseconds(chunkLength * tickMs)}.`,
        `The log is ${held ?? log}.`,
      ),
    ],
  };
}

export const command: Command<TimeOptions, TimeResult> = {
  options: timeOptions,
  context: ["python", "timeout"],
  note: "Run it on the machine and the network that the policy will be deployed on.",
  examples: ["tickgap time --scene deadly-corridor --policy original --calls 100"],
  run: time,
  view: timeView,
};
