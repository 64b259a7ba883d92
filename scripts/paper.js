// Runs every study in studies/, and writes docs/paper.md: the paper's figures beside ours.
import { readdirSync, writeFileSync } from "node:fs";
import { describeFound, describePublished } from "../dist/commands/study/view.js";
import { runStudy } from "../dist/index.js";
import { plural } from "../dist/report/numbers.js";
import { agreementTable } from "./agreement.js";

const markdown = ([head, ...rows]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const yesOrNo = (agrees) => (agrees === undefined ? "–" : agrees ? "yes" : "**no**");
/** A score's sign says nothing, so only differences are compared by it. */
const signOf = ({ contrast, minus, agreement }) =>
  contrast === "score" && !minus ? undefined : agreement?.sign;

function section({ file, result }) {
  const rows = result.study.hypotheses.map((each) => [
    each.name,
    describePublished(each),
    describeFound(each, result),
    yesOrNo(signOf(each)),
    yesOrNo(each.agreement?.size),
  ]);
  return [
    `## ${result.study.title}`,
    `[${file}](../studies/${file}), ${result.metric} on ${plural(result.games, "game")}. ${result.study.notes}`,
    markdown([["Figure", "Paper", "Ours", "Same sign", "Same size"], ...rows]),
  ];
}

const studies = [];
for (const file of readdirSync("studies")
  .filter((name) => name.endsWith(".yaml"))
  .sort()) {
  console.error(file);
  studies.push({ file, result: await runStudy(`studies/${file}`) });
}

const figures = studies.flatMap(({ result }) => result.study.hypotheses);
const tally = (answers) =>
  `${answers.filter(Boolean).length} of ${answers.filter((answer) => answer !== undefined).length}`;
const page = [
  "# The paper's figures beside ours",
  "`npm run paper` writes this page from the studies in `studies/`. The paper is Shin, Lee, Jeong and Kwon, _Separating Decision Time from Decision Quality in the Real-Time Gap of Distilled Deciders_, arXiv 2610.04810.",
  `Ours agree in sign on ${tally(figures.map(signOf))} differences, and in size on ${tally(figures.map((each) => each.agreement?.size))} figures. The sign is the same when the estimates have one sign, or neither 95% interval excludes 0. The size is the same when the intervals overlap, or the paper gives none and its figure lies within ours.`,
  "The paper's code and models are not public, so the teachers and deciders are [our reading](doom.md#teachers) of its text. The `defend-the-center` teacher was calibrated on the paper's teacher figures, so agreement on those is no independent evidence. We knew the paper's results, so every study here is exploratory. Each has `unit: game`, the paper's way of counting. [The decider](decider.md#what-retraining-gains) has further training seeds and the data-volume control, and [the conveyor](conveyor.md) has Table S13.",
  ...studies.flatMap(section),
  "## Tables S1 and S7: agreement with the teacher",
  "[agreement.js](../scripts/agreement.js), on the paper's seeds and skipped shares. N1 is the decider after one round of DAgger. The two tables count decisions with an enemy in view and ammunition left, and the last two rows count all decisions.",
  markdown(await agreementTable()),
];
writeFileSync("docs/paper.md", `${page.join("\n\n")}\n`);
console.log("Wrote docs/paper.md.");
