import type { BoundsResult } from "../../../study/bounds.js";
import { boundsHeading, caseCells, caseTitle, describeBounds } from "../../text/bounds.js";
import { type Page, table } from "../parts.js";

export function boundsPage(result: BoundsResult): Page {
  const parts = result.cases.map((each) =>
    table(caseCells(each, result), { caption: caseTitle(each, result) }),
  );
  return {
    findings: [describeBounds(result)],
    facts: boundsHeading(result),
    sections: [{ title: "Exact values", parts }],
  };
}
