import { packagePath } from "../../io/files.js";
import type { Command } from "../command.js";
import { splitView } from "../split/view.js";
import { type AnalyzeResult, analyze } from "./analyze.js";
import { type AnalyzeOptions, analyzeOptions } from "./options.js";

export const command: Command<AnalyzeOptions, AnalyzeResult> = {
  options: analyzeOptions,
  context: ["out"],
  examples: [`tickgap analyze ${packagePath("examples/episodes.csv")} --margin 10`],
  run: analyze,
  view: (result) => ({
    ...splitView(result),
    next: { words: "Next, let tickgap play your policy, and rank the cures", command: "tickgap cure --help" },
  }),
};
