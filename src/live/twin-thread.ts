// The thread of a scene on the wall clock. It shares no code with the emulator's loop, which it is there to check.
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { lagOf } from "../engine/scene.js";
import { resolveScene } from "../loaders/scenes.js";
import type { Frame } from "./engine.js";
import { type Answer, clockMs } from "./threads.js";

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
  let answer: Answer | undefined;
  const beganMs = clockMs();
  send({ tick: firstTick, observation: episode.observe() });
  // The clock runs on after the end, until the last answer is in.
  for (let tick = firstTick + 1; ; tick++) {
    const dueMs = beganMs + (tick - firstTick) * scene.tickMs;
    Atomics.wait(neverNotified, 0, 0, dueMs - clockMs());
    answer ??= receiveMessageOnPort(port)?.message;
    // After a stall the missed ticks pass unobserved, so that the player never sees a state that is already old.
    const answered = answer !== undefined && answer.sentMs <= dueMs && clockMs() < dueMs + scene.tickMs;
    if (answered) actionsFrom.set(tick + lagOf(scene), answer?.action);
    if (actionsFrom.has(tick)) held = actionsFrom.get(tick);
    actionsFrom.delete(tick);
    if (!episode.done) episode.step(held);
    if (!answered) continue;
    answer = undefined;
    if (episode.done) {
      send({ tick, counts: episode.counts(), dead: (episode as { dead?: boolean }).dead });
      return;
    }
    send({ tick, observation: episode.observe() });
  }
}

port.on("message", play);
