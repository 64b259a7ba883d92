import { parentPort, workerData } from "node:worker_threads";
import { serveDecider } from "../http/server.js";

parentPort?.postMessage((await serveDecider(workerData)).url);
