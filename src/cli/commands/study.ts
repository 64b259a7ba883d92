import type { Command } from "commander";
import { packagePath } from "../../io/files.js";
import { renderFrozen, renderSize, renderStudy } from "../../report/text/study.js";
import { sizeStudy } from "../../study/preregistration/size.js";
import { freezeStudy, runStudy, type StudyOptions } from "../../study/preregistration/study.js";
import { addExamples, addFlags, RUN_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

const COPY = `cp "${packagePath("examples/study.yaml")}" .`;
const FREEZE = "tickgap study freeze study.yaml";
const RUN = "tickgap study run study.yaml --out results";
const SIZE = [
  "tickgap split --policy original --seeds 1..30 --out pilot",
  "tickgap study size pilot --margin 1",
];

export function define(command: Command): void {
  addExamples(command, [COPY, FREEZE, RUN]);

  const freeze = command
    .command("freeze")
    .description("Record the SHA-256 of a study and of every file that it names");
  addFlags(freeze.argument("<file>", "a study in YAML"), "python", "timeout", "json");
  addExamples(freeze, [COPY, FREEZE]);
  freeze.action((file: string, flags: Flags) =>
    runCommand(flags, (_, context) => freezeStudy(file, context), renderFrozen),
  );

  const run = command
    .command("run")
    .description("Run a study, test its hypotheses, and enter it in the ledger");
  run.argument("<file>", "a study in YAML");
  run.option("--ledger <file>", "where runs are entered (default: NAME.ledger.jsonl beside the study)");
  addFlags(run, ...RUN_FLAGS);
  addExamples(run, [COPY, RUN]);
  run.action((file: string, flags: Flags) =>
    runCommand(flags, (options: StudyOptions, context) => runStudy(file, options, context), renderStudy),
  );

  const size = command
    .command("size")
    .description("From a pilot, say how many seeds bring each interval within a margin");
  addFlags(size.argument("<pilot>", "the result.json of a split, or its folder"), "margin", "json");
  addExamples(size, SIZE);
  size.action((pilot: string, flags: Flags) =>
    runCommand(flags, (options: { margin?: number }) => sizeStudy(pilot, options), renderSize),
  );
}
