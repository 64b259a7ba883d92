import { ALL_CONTEXT, type Command } from "../command.js";
import { KEY_NOTE } from "../switch/thinker-options.js";
import { type DeferralOptions, type DeferralResult, deferral, deferralOptions } from "./deferral.js";
import { deferralView } from "./view.js";

export const command: Command<DeferralOptions, DeferralResult> = {
  options: deferralOptions,
  context: ALL_CONTEXT,
  note:
    "A table needs the columns confidence and correct, and may have thinker_correct, game, category and index.\n" +
    "With no files, each --policy and the thinker are asked about states from --scene, in fixed and in\n" +
    `shuffled option order, and --out keeps answers.jsonl.\n${KEY_NOTE}`,
  examples: ["tickgap deferral --seeds 1..30 --per-game 20 --error-rate 10% --out asked"],
  run: deferral,
  view: deferralView,
};
