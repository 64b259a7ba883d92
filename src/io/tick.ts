import { InputError, option } from "./input-error.js";
import { parseDurationMs, parseNumber } from "./quantities.js";

const [LEAST_TICK_MS, MOST_TICK_MS] = [0.001, 86_400_000];

/** The length of a tick that is written `20ms` or `50Hz`. */
export function parseTickMs(text: string): number {
  const [, hertz] = /^(.*)hz\s*$/i.exec(text) ?? [];
  const tickMs = hertz
    ? 1000 / parseNumber(hertz, option("tick"), 0.001, 1e6)
    : parseDurationMs(text, option("tick"));
  if (tickMs >= LEAST_TICK_MS && tickMs <= MOST_TICK_MS) return tickMs;
  throw new InputError(
    `expected a time from 1us to a day, such as 20ms or 50Hz, but found "${text}".`,
    option("tick"),
  );
}
