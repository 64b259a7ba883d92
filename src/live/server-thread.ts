import { parentPort, workerData } from "node:worker_threads";
import { serveDecider } from "./decider-server.js";

parentPort?.postMessage((await serveDecider(workerData)).url);
