import { z } from "zod";
import { packagePath } from "../../io/files.js";
import { argument } from "../../run/options.js";
import { ALL_CONTEXT, type Command, type CommandGroup } from "../command.js";
import { type StudySize, sizeOptions, sizeStudy } from "./size.js";
import { type Frozen, freezeStudy, runStudy, type StudyResult, studyOptions } from "./study.js";
import { frozenView, sizeView, studyView } from "./view.js";

const COPY = `cp "${packagePath("examples/study.yaml")}" .`;
const FREEZE = "tickgap study freeze study.yaml";
const RUN = "tickgap study run study.yaml --out results";

// A result's plan names its study's file under this key, from which its page says how to run it again.
const studyFile = z.strictObject({ study: argument("<file>", "a study in YAML", z.string()) });
const runOptions = studyFile.extend(studyOptions.shape);
const pilotOptions = sizeOptions.extend({
  pilot: argument("<pilot>", "the result.json of a split, or its folder", z.string()),
});

const freeze: Command<z.input<typeof studyFile>, Frozen> = {
  options: studyFile,
  context: ["python", "timeout"],
  examples: [COPY, FREEZE],
  run: ({ study }, context) => freezeStudy(study, context),
  view: frozenView,
};

const run: Command<z.input<typeof runOptions>, StudyResult> = {
  options: runOptions,
  context: ALL_CONTEXT,
  examples: [COPY, RUN],
  run: ({ study, ...options }, context) => runStudy(study, options, context),
  view: studyView,
};

const size: Command<z.input<typeof pilotOptions>, StudySize> = {
  options: pilotOptions,
  context: [],
  examples: [
    "tickgap split --policy original --seeds 1..30 --out pilot",
    "tickgap study size pilot --margin 1",
  ],
  run: ({ pilot, ...options }) => sizeStudy(pilot, options),
  view: sizeView,
};

export const command: CommandGroup = {
  examples: [COPY, FREEZE, RUN],
  subcommands: {
    freeze: { summary: "Record the SHA-256 of a study and of every file that it names", command: freeze },
    run: { summary: "Run a study, test its hypotheses, and enter it in the ledger", command: run },
    size: { summary: "From a pilot, say how many seeds bring each interval within a margin", command: size },
  },
};
