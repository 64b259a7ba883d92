import type { LiveResult } from "../../../study/live.js";
import { describeGate, gateTable } from "../../text/fidelity.js";
import { checksTable, clockTable, describeCalibration, describeClock } from "../../text/live.js";
import { renderHeading } from "../../text/split.js";
import { type Page, paragraph, table } from "../parts.js";
import { splitFindings, splitSections } from "./split.js";

export function livePage(result: LiveResult): Page {
  const { fidelity, calibration, splits } = result;
  const [losses, ...details] = splitSections(result);
  return {
    findings: [...splitFindings(result), describeGate(fidelity)],
    facts: `${renderHeading(result)}\nPlay on the wall clock does not repeat exactly: another run gives other figures.`,
    sections: [
      losses,
      {
        title: "Whether the clock can be trusted",
        parts: [
          table(clockTable(result), { caption: describeClock(result) }),
          calibration !== null && paragraph(describeCalibration(calibration)),
          ...splits.flatMap(({ schedule, policies }) =>
            Object.keys(policies).map((label) => table(checksTable(label, schedule, result))),
          ),
          table(gateTable(fidelity), { caption: "The fidelity gate" }),
        ],
      },
      ...details,
    ],
  };
}
