import type { ExplainResult } from "../../../study/explain.js";
import { MetricFormat, percent } from "../../numbers.js";
import {
  confusionCells,
  describeErrors,
  describeExample,
  describeKind,
  disagreementCells,
  errorCells,
  explainHeading,
  GAINS_NOTE,
} from "../../text/explain.js";
import { marginRule } from "../figures/split.js";
import { markup } from "../markup.js";
import { folded, list, type Page, paragraph, table } from "../parts.js";
import { INK, QUALITY } from "../plots/palette.js";
import { rowChart } from "../plots/rows.js";

export function explainPage(result: ExplainResult): Page {
  const { errors, quality, definition, scores, metric } = result;
  const format = new MetricFormat(definition, [scores.teacher, scores.policy]);
  const rows = [
    ...errors.map(({ teacher, policy, share, gain }) => ({
      label: `${policy} for ${teacher} (${percent(share, 2)})`,
      interval: gain,
      colour: QUALITY,
      note: format.plain(gain),
    })),
    { label: "every error", interval: quality, colour: INK, note: format.plain(quality) },
  ];
  const axis = `gain in ${metric}${format.differenceUnit && ` (${format.differenceUnit.trim()})`}`;
  return {
    findings: [describeErrors(result)],
    facts: explainHeading(result),
    sections: [
      {
        title: "Which errors cost",
        parts: [
          errors.length > 0 && {
            name: "errors",
            title: "What fixing one kind of error gains",
            caption:
              "Each row is what the policy chose in place of the teacher's action, with its " +
              `share of all decisions. ${GAINS_NOTE}`,
            drawing: rowChart({ rows, axis, rules: marginRule(result) }),
          },
          table(errorCells(result), { textColumns: 2 }),
          errors.length > 0 &&
            folded(
              "States in which each error happened",
              errors.map((kind) => [
                paragraph(`It ${describeKind(kind)}:`),
                list(kind.examples.map((example) => markup`<code>${describeExample(example)}</code>`)),
              ]),
            ),
        ],
      },
      {
        title: "Disagreement with the teacher",
        parts: [
          table(disagreementCells(result)),
          table(confusionCells(result), {
            caption: "Choices in the policy's own play: the teacher's by row, the policy's by column",
          }),
        ],
      },
    ],
  };
}
