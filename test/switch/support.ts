import type { Request } from "../../src/switch/gate.js";
import { scaleWindows } from "../../src/switch/windows.js";

/** The paper's windows at ten ticks a second. */
export const windows = scaleWindows(1, 100);

export function request(tick: number, changes: Partial<Request> = {}): Request {
  const calm = { x: 0, y: 0, health: 100, enemyInSight: false, command: "wait", status: "running" } as const;
  return { tick, choice: "wait", confidence: 1, ...calm, ...changes };
}
