// The two threads that a player may need beside its own. Both end when its thread does.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { SceneSpec } from "../catalog/specs.js";
import type { Frame, LiveEngine } from "./engine.js";

function startThread(file: string, workerData: unknown): Worker {
  const worker = new Worker(new URL(file, import.meta.url), { workerData });
  worker.unref();
  return worker;
}

/** Our own simulation of a scene, on the wall clock. */
export function twinEngine(scene: SceneSpec): LiveEngine {
  const worker = startThread("./twin-thread.js", scene);
  // The scene steps on while the player thinks, so it can fail when nobody is listening.
  let failure: Error | undefined;
  worker.on("error", (error) => {
    failure = error;
  });
  const exchange = async (message: unknown): Promise<Frame> => {
    if (failure) throw failure;
    worker.postMessage(message);
    return (await once(worker, "message"))[0];
  };
  return { name: "twin", headStartTicks: 0, start: exchange, act: exchange, close: () => worker.terminate() };
}

/** Serves a model on loopback, and gives the URL. */
export async function serveInThread(modelPath: string): Promise<string> {
  return (await once(startThread("./server-thread.js", modelPath), "message"))[0];
}
