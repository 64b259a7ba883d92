import type { Command } from "../command.js";
import { type ForecastOptions, type ForecastResult, forecast, forecastOptions } from "./forecast.js";
import { forecastView } from "./view.js";

export const command: Command<ForecastOptions, ForecastResult> = {
  options: forecastOptions,
  context: ["python", "timeout", "threads"],
  note: "It needs no teacher, and leaves the policy as it is. A run that is killed goes on when it is run again.",
  examples: [
    "tickgap forecast --scene examples/catch/scene.ts --policy examples/catch/chaser.ts --schedule fixed:100ms --ticks 20000",
  ],
  run: forecast,
  view: forecastView,
};
