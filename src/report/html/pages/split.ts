import { featuredSplit } from "../../../study/experiment/exhibits.js";
import type { Result } from "../../../study/run/result.js";
import { describeFinding } from "../../findings/split.js";
import {
  type AnySplit,
  describeMatchups,
  figureCells,
  renderHeading,
  scheduleHeading,
} from "../../text/split.js";
import { components } from "../figures/components.js";
import { runLengthSection } from "../figures/run-lengths.js";
import { forest, gamePairs, waterfall } from "../figures/split.js";
import { folded, list, type Page, type Section, table } from "../parts.js";
import { replaySection } from "../replay.js";

const MAX_PAIR_PLOTS = 3;
/** Past this many schedules, only the featured one is drawn in full. */
const MAX_DRAWN_SCHEDULES = 3;

/** The finding for each policy on the featured schedule, or on its own if it has another. */
export function splitFindings(result: AnySplit): string[] {
  const featured = featuredSplit(result.splits);
  const findings = new Map<string, string>();
  for (const split of [featured, ...result.splits]) {
    for (const label of Object.keys(split.policies)) {
      if (!findings.has(label)) findings.set(label, describeFinding(label, split, result));
    }
  }
  return findings.size > 0 ? [...findings.values()] : [scheduleHeading(featured, result)];
}

export function splitFacts(result: AnySplit): string {
  const { length } = result.splits;
  const choice = `\nOf ${length} schedules, the page opens with the one on which the first policy loses most.`;
  return renderHeading(result) + (length > 1 ? choice : "");
}

/** The plots and tables of a split from any source. */
export function splitSections(result: AnySplit & Result): Section[] {
  const { splits, rows = [] } = result;
  const featured = featuredSplit(splits);
  const others = splits.filter((split) => split !== featured);
  const drawn = splits.length > MAX_DRAWN_SCHEDULES ? [featured] : [featured, ...others];
  const figures = (split: typeof featured) =>
    table(figureCells(split, result), {
      caption: scheduleHeading(split, result),
      textColumns: 2,
      minorColumn: 1,
    });
  return [
    {
      title: "Where the loss comes from",
      parts: [
        ...drawn.flatMap((split) => [waterfall(split, result), forest(split, result)]),
        list(describeMatchups(result)),
      ],
    },
    {
      title: "Game by game",
      parts: Object.keys(featured.policies)
        .slice(0, MAX_PAIR_PLOTS)
        .map((label) => gamePairs(label, featured, result, rows)),
    },
    replaySection(result.exhibits?.replay),
    runLengthSection(result.exhibits),
    {
      title: "All figures",
      parts: [
        figures(featured),
        others.length > 0 && folded(`The other schedules (${others.length})`, others.map(figures)),
      ],
    },
  ];
}

export function splitPage(result: AnySplit & Result): Page {
  const [first, ...rest] = splitSections(result);
  return {
    findings: splitFindings(result),
    facts: splitFacts(result),
    sections: [first, { title: "Across schedules", parts: [components(result)] }, ...rest],
  };
}
