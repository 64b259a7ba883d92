// The two ways to a Python that serves requests: a process of our own, or the program that called us.

import { spawn } from "node:child_process";
import { connect, type Socket } from "node:net";
import { delimiter, resolve } from "node:path";
import { packagePath } from "../../io/files.js";
import type { Machine } from "../machine.js";

export interface Link {
  readonly requests: Socket;
  readonly replies: Socket;
  /** Why the other end is gone. */
  readonly ended: Promise<string>;
  /** Tells the other end to stop, and with `waits` keeps this thread alive until it has. */
  release(waits?: boolean): void;
  kill(): void;
}

/** A broken pipe means that the other end has gone, which `ended` reports. */
function quiet(pipe: Socket): Socket {
  return pipe.on("error", () => {}).unref();
}

/** Runs a script from the package's `python/` folder. It ends, with all that it started, when this thread does. */
export function startPython(
  script: string,
  { python = process.env.TICKGAP_PYTHON ?? "python3", sharesCores }: Machine,
): Link {
  const folder = packagePath("python");
  const child = spawn(python, ["-B", "-u", resolve(folder, script)], {
    stdio: ["ignore", 2, 2, "pipe", "pipe", "pipe"],
    // A process group of its own, which Ctrl-C does not reach and which can be ended as a whole.
    detached: process.platform !== "win32",
    env: {
      // Otherwise the order of a set of strings would differ from one worker to the next.
      PYTHONHASHSEED: "0",
      // PyTorch's idle threads would spin on the cores that other workers need. Fewer threads could change its last bits.
      ...(sharesCores && { OMP_WAIT_POLICY: "PASSIVE" }),
      ...process.env,
      PYTHONPATH: [folder, process.env.PYTHONPATH].filter(Boolean).join(delimiter),
    },
  });
  const [requests, replies, lifeline] = (child.stdio.slice(3) as Socket[]).map(quiet);
  child.unref();
  return {
    requests,
    replies,
    ended: new Promise((end) => {
      child.on("error", ({ code }: NodeJS.ErrnoException) =>
        end(`Cannot start ${python} (${code}). Install Python 3.9 or later, or give its path with --python.`),
      );
      child.on("exit", (code, signal) =>
        end(`${python} ended with ${signal ?? `exit code ${code}`} before it answered.`),
      );
    }),
    release(waits) {
      requests.destroy();
      lifeline.destroy();
      if (waits) child.ref();
    },
    kill: () => child.kill("SIGKILL"),
  };
}

export function connectToCaller(path: string): Link {
  const socket = quiet(connect(path));
  const hangUp = (): void => void socket.destroy();
  return {
    requests: socket,
    replies: socket,
    ended: new Promise((end) =>
      socket.on("close", () => end("The Python program that began this run has hung up.")),
    ),
    release: hangUp,
    kill: hangUp,
  };
}
