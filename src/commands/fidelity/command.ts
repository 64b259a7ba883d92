import type { Command } from "../command.js";
import { type FidelityOptions, type FidelityResult, fidelity, fidelityOptions } from "./fidelity.js";
import { fidelityView } from "./view.js";

export const command: Command<FidelityOptions, FidelityResult> = {
  options: fidelityOptions,
  context: ["python", "timeout", "threads"],
  note: "A recording never makes tickgap run code or call a URL: give those with --policy or --scene.",
  examples: ["tickgap fidelity"],
  run: fidelity,
  view: fidelityView,
};
