import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { delimiter, resolve } from "node:path";
import { packagePath } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import { noteReads, type Reads } from "../../io/reads.js";
import type { Machine } from "../machine.js";
import { encodeMessage, messageReader } from "./wire.js";

/** The script beats no more often than this, so a call may have begun this long after the latest beat. */
const BEAT_MS = 50;

interface Reply {
  readonly value?: unknown;
  readonly error?: string;
  readonly reads?: Partial<Reads>;
}

interface Pending {
  resolve(value: unknown): void;
  reject(error: InputError): void;
  readonly timeoutMs: number;
}

/**
 * A script from the package's `python/` folder that calls `tickgap.channel.serve`. What it prints goes to stderr.
 * It keeps this thread alive only while a request is open, and ends, with all that it started, when this thread does.
 */
export class PythonProcess {
  private readonly child: ChildProcess;
  private readonly requests: Socket;
  private readonly lifeline: Socket;
  private readonly ended: Promise<void>;
  private readonly pending: Pending[] = [];
  private timer?: NodeJS.Timeout;
  private failure?: InputError;

  constructor(
    script: string,
    readonly machine: Machine,
  ) {
    const { python = "python3" } = machine;
    const folder = packagePath("python");
    this.child = spawn(python, ["-B", "-u", resolve(folder, script)], {
      stdio: ["ignore", 2, 2, "pipe", "pipe", "pipe"],
      // A process group of its own, which Ctrl-C does not reach and which can be ended as a whole.
      detached: process.platform !== "win32",
      env: {
        // Otherwise the order of a set of strings would differ from one worker to the next.
        PYTHONHASHSEED: "0",
        ...process.env,
        PYTHONPATH: [folder, process.env.PYTHONPATH].filter(Boolean).join(delimiter),
      },
    });
    const [requests, replies, lifeline] = this.child.stdio.slice(3) as Socket[];
    this.requests = requests;
    this.lifeline = lifeline;
    // A broken pipe means that the process has ended, which is reported below.
    for (const pipe of [requests, replies, lifeline]) pipe.on("error", () => {}).unref();
    this.child.unref();
    replies.on(
      "data",
      messageReader((reply) => this.receive(reply as Reply | undefined)),
    );
    this.ended = new Promise<string>((end) => {
      this.child.on("error", ({ code }: NodeJS.ErrnoException) =>
        end(`Cannot start ${python} (${code}). Install Python 3.9 or later, or give its path with --python.`),
      );
      this.child.on("exit", (code, signal) =>
        end(`${python} ended with ${signal ?? `exit code ${code}`} before it answered.`),
      );
    }).then((message) => this.fail(message));
  }

  /** Calls the script's method with these keyword arguments. Replies come in order, and every fault is an `InputError`. */
  request<Value>(method: string, input: object = {}, timeoutMs = this.machine.timeoutMs): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      for (const piece of encodeMessage([method, input])) this.requests.write(piece);
      if (this.pending.push({ resolve, reject, timeoutMs }) === 1) this.restartTimer();
    });
  }

  /** Gives the script a second to end by itself, and then ends it. */
  close(): Promise<void> {
    this.fail("The Python process was closed.");
    this.child.ref();
    return this.ended;
  }

  private receive(reply: Reply | undefined): void {
    // An empty line is a beat.
    if (reply) {
      const { value, error, reads } = reply;
      if (reads) noteReads(reads);
      const pending = this.pending.shift();
      if (error === undefined) pending?.resolve(value);
      else pending?.reject(new InputError(error));
    }
    this.restartTimer();
  }

  private restartTimer(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.pending.length === 0) return;
    const [{ timeoutMs }] = this.pending;
    const expire = (): void => {
      if (this.timer !== timer) return;
      this.fail(`Python gave no answer within ${timeoutMs / 1000} s. If it is only slow, raise --timeout.`);
      this.child.kill("SIGKILL");
    };
    // After Ctrl-Z the timer is overdue, but the reply is waiting to be read.
    const timer = setTimeout(() => setImmediate(expire), timeoutMs + BEAT_MS);
    this.timer = timer;
  }

  private fail(message: string): void {
    this.failure ??= new InputError(message);
    clearTimeout(this.timer);
    for (const { reject } of this.pending.splice(0)) reject(this.failure);
    this.requests.destroy();
    this.lifeline.destroy();
  }
}
