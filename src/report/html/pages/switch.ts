import type { SwitchResult } from "../../../study/switch/result.js";
import { ARM_NAMES, describeBreakEven, describeOutcome, switchFormat } from "../../findings/switch.js";
import { armCells, gatedCells, scanCells, switchHeading } from "../../text/switch.js";
import { type Page, table } from "../parts.js";
import { lineChart } from "../plots/lines.js";
import { BLUE, GREY } from "../plots/palette.js";
import { rowChart } from "../plots/rows.js";

export function switchPage(result: SwitchResult): Page {
  const format = switchFormat(result);
  const { scan, surelyPaysUpToMs, stopsPayingMs } = result.breakEven;
  const axis = `gain in ${result.metric}${format.differenceUnit && ` (${format.differenceUnit.trim()})`}`;
  const rows = Object.entries(result.arms)
    .filter(([name]) => name !== "actor")
    .map(([name, { gain }]) => ({
      label: ARM_NAMES[name as keyof typeof ARM_NAMES],
      interval: gain,
      colour: name === "gated" ? BLUE : GREY,
      note: format.plain(gain),
    }));
  return {
    findings: [describeOutcome(result), describeBreakEven(result)],
    facts: switchHeading(result),
    sections: [
      {
        title: "What asking gains",
        parts: [
          {
            name: "arms",
            title: "Each arm against the actor alone",
            caption: "Paired differences with 95% intervals. The grey arms are there to compare with.",
            drawing: rowChart({ rows, axis }),
          },
          table(armCells(result)),
          table(gatedCells(result), { caption: "The gated thinker", headRows: 0, textColumns: 2 }),
        ],
      },
      {
        title: "How long thinking may take",
        parts:
          scan.length > 1
            ? [
                {
                  name: "break-even",
                  title: "Gain against thinking time",
                  caption: "Over the actor alone, with 95% intervals.",
                  drawing: lineChart({
                    series: [
                      {
                        label: ARM_NAMES.gated,
                        colour: BLUE,
                        runs: [scan.map(({ thinkingMs, gain }) => ({ x: thinkingMs, ...gain }))],
                      },
                    ],
                    xAxis: "thinking time (ms)",
                    yAxis: axis,
                    xRules: [
                      ...(surelyPaysUpToMs ? [{ at: surelyPaysUpToMs, label: "surely pays" }] : []),
                      ...(stopsPayingMs === null ? [] : [{ at: stopsPayingMs, label: "surely does not" }]),
                    ],
                  }),
                },
                table(scanCells(result)),
              ]
            : [],
      },
    ],
  };
}
