import { parseWorld } from "../../src/theory/world-file.js";

/** A world as its file would state it. It starts in its first state, and idles with its first action. */
export function worldOf(horizon, states, policies) {
  const [[start, effects]] = Object.entries(states);
  const actions = Object.keys(effects);
  return parseWorld({ version: 1, horizon, actions, idle: actions[0], start, states, policies }, "test");
}
