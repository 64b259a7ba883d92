import type { Socket } from "node:net";
import { WebSocket } from "ws";
import { messageOf, systemCauseOf } from "../../io/input-error.js";
import { routeTo } from "../http/agents.js";
import { API_KEY_VARIABLE, CallError, keyIn, quote } from "../http/client.js";
import { unpack } from "./codec.js";

const MAX_REPLY_BYTES = 100 << 20;
/** A server that does not answer a closing frame is cut off after this. */
const CLOSING_MS = 1000;

/** A websocket that is read one frame at a time. It keeps this thread alive only while something waits for it. */
export class Connection {
  private readonly socket: WebSocket;
  private readonly frames: Buffer[] = [];
  private fault?: CallError;
  private wake = (): void => {};

  private constructor(
    readonly url: URL,
    private readonly timeoutMs: number,
    { agent, isProxied }: Awaited<ReturnType<typeof routeTo>>,
  ) {
    const key = keyIn(API_KEY_VARIABLE);
    this.socket = new WebSocket(url, {
      agent,
      perMessageDeflate: false,
      maxPayload: MAX_REPLY_BYTES,
      headers: key ? { authorization: `Api-Key ${key}` } : {},
    })
      .on("upgrade", ({ socket }: { socket: Socket }) => socket.unref())
      .on("open", () => this.wake())
      .on("unexpected-response", (_, { statusCode = 0 }) =>
        this.fail(
          `HTTP status ${statusCode} in place of a websocket` +
            ([401, 403].includes(statusCode) ? ` (the API key is read from ${API_KEY_VARIABLE}).` : "."),
        ),
      )
      .on("error", (error: NodeJS.ErrnoException) => {
        const cause = systemCauseOf(error) ?? (messageOf(error).trim() || error.code);
        this.fail(`the connection${isProxied ? " through the proxy" : ""} failed (${cause}).`);
      })
      .on("close", (code, reason) =>
        this.fail(
          `the server closed the connection with code ${code}${reason.length > 0 ? `: ${this.quote(String(reason))}` : "."}`,
        ),
      )
      .on("message", (data: Buffer, isBinary) => {
        if (!isBinary) return void this.fail(this.describeError(String(data)));
        this.frames.push(data);
        this.wake();
      });
  }

  static async open(url: URL, timeoutMs: number): Promise<Connection> {
    const connection = new Connection(url, timeoutMs, await routeTo(url));
    if (await connection.until(() => connection.socket.readyState === WebSocket.OPEN, timeoutMs))
      return connection;
    throw connection.fail(`timed out, with no connection in ${timeoutMs / 1000} s.`);
  }

  /** A fault comes out at the next `receive`. */
  send(frame: Uint8Array): void {
    if (!this.fault) this.socket.send(frame);
  }

  /** Whether a frame is there, or comes in that time. */
  hasFrameWithin(waitMs: number): Promise<boolean> {
    return this.until(() => this.frames.length > 0, waitMs);
  }

  async receive(): Promise<unknown> {
    if (!(await this.hasFrameWithin(this.timeoutMs)))
      throw this.fail(
        `timed out, with no answer in ${this.timeoutMs / 1000} s. If it is only slow, raise --timeout.`,
      );
    try {
      return unpack(this.frames.shift() as Buffer);
    } catch {
      throw this.fail("the reply is not msgpack.");
    }
  }

  /** Ends once the server has seen all that was sent. */
  async close(): Promise<void> {
    if (this.fault) return;
    this.socket.close();
    await this.until(() => false, CLOSING_MS).catch(() => {});
    this.socket.terminate();
  }

  /** Of a traceback, the last line says what went wrong. */
  describeError(text: string): string {
    const lines = text.trim().split("\n");
    const cause = this.quote(lines[0].startsWith("Traceback") ? (lines.at(-1) as string) : text);
    const advice = cause.includes("KeyError")
      ? " If the server reads other keys, give the policy map=FILE."
      : "";
    return `the server sent an error: ${cause}${advice && !cause.endsWith(".") ? "." : ""}${advice}`;
  }

  /** Ends the connection. The first fault is the one that counts. */
  fail(reason: string): CallError {
    if (!this.fault) {
      this.fault = new CallError(this.url, reason);
      this.socket.terminate();
      this.wake();
    }
    return this.fault;
  }

  private quote(text: string): string {
    return quote(text, { timeoutMs: this.timeoutMs, keyVariable: API_KEY_VARIABLE });
  }

  private async until(isSo: () => boolean, waitMs: number): Promise<boolean> {
    let isOver = false;
    const timer = setTimeout(() => {
      isOver = true;
      // A thread that was held up finds its timer overdue, and the frame waiting to be read.
      setImmediate(() => this.wake());
    }, waitMs);
    while (!isSo() && !this.fault && !isOver) await new Promise<void>((wake) => (this.wake = wake));
    clearTimeout(timer);
    if (this.fault && !isSo()) throw this.fault;
    return isSo();
  }
}
