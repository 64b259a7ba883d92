// The thread of a scene on the wall clock. It shares no code with the emulator's loop, which it is there to check.
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { resolveScene } from "../catalog/scenes.js";
import type { Frame } from "./engine.js";

const port = parentPort as MessagePort;
const scene = await resolveScene(workerData);
const neverNotified = new Int32Array(new SharedArrayBuffer(4));

function send(frame: Frame): void {
  port.postMessage(frame);
}

function play(seed: number): void {
  const episode = scene.start(seed);
  const firstTick = episode.tick;
  const actionsFrom = new Map<number, unknown>();
  let held = scene.idle;
  send({ tick: firstTick, observation: episode.observe() });
  const beganMs = performance.now();
  // The clock runs on after the end, until the last answer is in.
  for (let tick = firstTick + 1; ; tick++) {
    const dueMs = beganMs + (tick - firstTick) * scene.tickMs;
    Atomics.wait(neverNotified, 0, 0, dueMs - performance.now());
    // After a stall the missed ticks pass unobserved, so that the player never sees a state that is already old.
    const answer = performance.now() < dueMs + scene.tickMs ? receiveMessageOnPort(port) : undefined;
    if (answer) actionsFrom.set(tick + scene.lag, answer.message);
    if (actionsFrom.has(tick)) held = actionsFrom.get(tick);
    actionsFrom.delete(tick);
    if (!episode.done) episode.step(held);
    if (!answer) continue;
    if (episode.done) {
      send({ tick, counts: episode.counts(), dead: (episode as { dead?: boolean }).dead });
      return;
    }
    send({ tick, observation: episode.observe() });
  }
}

port.on("message", play);
