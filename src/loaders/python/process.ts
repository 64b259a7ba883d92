import { codedError, type ErrorCode, type InputError } from "../../io/input-error.js";
import { noteReads, type Reads } from "../../io/reads.js";
import type { Machine } from "../machine.js";
import { connectToCaller, type Link, startPython } from "./link.js";
import { encodeMessage, messageReader } from "./wire.js";

/** The script beats no more often than this, so a call may have begun this long after the latest beat. */
const BEAT_MS = 50;

interface Reply {
  readonly value?: unknown;
  readonly error?: string;
  readonly code?: ErrorCode;
  readonly reads?: Partial<Reads>;
}

interface Pending {
  resolve(value: unknown): void;
  reject(error: InputError): void;
  readonly timeoutMs: number;
}

/**
 * A Python that answers through `tickgap.channel`. What it prints goes to stderr. It keeps this thread alive only while
 * a request is open.
 */
export class PythonProcess {
  private readonly link: Link;
  private readonly ended: Promise<void>;
  private readonly pending: Pending[] = [];
  private timer?: NodeJS.Timeout;
  private failure?: InputError;

  constructor(
    script: string,
    readonly machine: Machine,
  ) {
    this.link = machine.caller === undefined ? startPython(script, machine) : connectToCaller(machine.caller);
    this.link.replies.on(
      "data",
      messageReader((reply) => this.receive(reply as Reply | undefined)),
    );
    this.ended = this.link.ended.then((message) => this.fail(message));
  }

  /** Calls the script's method with these keyword arguments. Replies come in order, and every fault is an `InputError`. */
  request<Value>(method: string, input: object = {}, timeoutMs = this.machine.timeoutMs): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      for (const piece of encodeMessage([method, input])) this.link.requests.write(piece);
      if (this.pending.push({ resolve, reject, timeoutMs }) === 1) this.restartTimer();
    });
  }

  /** Gives the script a second to end by itself, and then ends it. */
  close(): Promise<void> {
    this.fail("The Python process was closed.");
    this.link.release(true);
    return this.ended;
  }

  private receive(reply: Reply | undefined): void {
    // An empty line is a beat.
    if (reply) {
      const { value, error, code = "user-code-failed", reads } = reply;
      if (reads) noteReads(reads);
      const pending = this.pending.shift();
      if (error === undefined) pending?.resolve(value);
      else pending?.reject(codedError(code, error));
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
      this.link.kill();
    };
    // After Ctrl-Z the timer is overdue, but the reply is waiting to be read.
    const timer = setTimeout(() => setImmediate(expire), timeoutMs + BEAT_MS);
    this.timer = timer;
  }

  private fail(message: string): void {
    this.failure ??= codedError("user-code-failed", message);
    clearTimeout(this.timer);
    for (const { reject } of this.pending.splice(0)) reject(this.failure);
    this.link.release();
  }
}
