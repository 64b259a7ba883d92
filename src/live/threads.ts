// The two threads that a player may need beside its own. Both end when its thread does.

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { InputError } from "../io/input-error.js";
import { loadingTimeoutMs, type Machine } from "../loaders/machine.js";
import type { SceneSpec } from "../loaders/scenes.js";
import type { Frame, LiveEngine } from "./engine.js";

/** An action on its way to the scene's thread. */
export interface Answer {
  readonly action: unknown;
  readonly sentMs: number;
}

/** A clock that reads the same in every thread. */
export function clockMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

function startThread(file: string, workerData: unknown): Worker {
  const worker = new Worker(new URL(file, import.meta.url), { workerData });
  worker.unref();
  return worker;
}

/** Our own simulation of a scene, on the wall clock. */
export function twinEngine(scene: SceneSpec, machine: Machine): LiveEngine {
  const worker = startThread("./twin-thread.js", scene);
  // The scene steps on while the player thinks, so it can fail when nobody is listening.
  let failure: Error | undefined;
  worker.on("error", (error) => {
    failure = error;
  });
  const timeoutMs = loadingTimeoutMs(machine);
  const exchange = async (message: number | Answer): Promise<Frame> => {
    if (failure) throw failure;
    worker.postMessage(message);
    const timer = setTimeout(
      () => worker.emit("error", new InputError(`the scene gave no answer within ${timeoutMs / 1000} s.`)),
      timeoutMs,
    );
    return (await once(worker, "message").finally(() => clearTimeout(timer)))[0];
  };
  return {
    name: "twin",
    headStartTicks: 0,
    start: exchange,
    act: (action) => exchange({ action, sentMs: clockMs() }),
    close: () => worker.terminate(),
  };
}

/** Serves a model on loopback, and gives the URL. */
export async function serveInThread(modelPath: string): Promise<string> {
  return (await once(startThread("./server-thread.js", modelPath), "message"))[0];
}
