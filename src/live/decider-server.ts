import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { parse } from "node:path";
import { Decider } from "../decider/decider.js";
import { LastDecisions } from "../decider/last-decisions.js";
import { parseModel } from "../decider/model-file.js";
import { readBytes, sha256 } from "../io/files.js";
import { InputError, messageOf, systemCauseOf } from "../io/input-error.js";
import { answerRequest, requestSchema } from "../loaders/http/answers.js";
import { type DeciderNote, SYSTEM_ONE_PATH } from "../loaders/http/system-one.js";

export const MAX_BODY_BYTES = 1 << 20;
const MODELS_PATH = "/v1/models";
const REQUEST_TIMEOUT_MS = 30_000;
const KEEP_ALIVE_MS = 120_000;
/** How long a request that is under way may delay a shutdown. */
const GRACE_MS = 1000;

export interface DeciderServer {
  /** The base URL, with the port that was really taken. */
  readonly url: string;
  /** The model's name in replies. */
  readonly model: string;
  /** Stops listening, lets requests that are under way finish, and frees the port. */
  close(): Promise<void>;
}

/** A request that we do not answer. `detail` is as TypeSafe's API has it: a text, or a list of invalid fields. */
class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly detail: string | readonly { loc: readonly PropertyKey[]; msg: string; type: string }[],
  ) {
    super();
  }
}

function isLoopback(url: string): boolean {
  return URL.canParse(url) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** Keeps web pages out. Another site's page sends its Origin, and one that has rebound its name to loopback its Host. */
function checkSender({ headers: { host, origin } }: IncomingMessage, onLoopback: boolean): void {
  if (onLoopback && !isLoopback(`http://${host}`)) {
    throw new Refusal(403, "This server listens on loopback, and answers only to a loopback Host.");
  }
  if (origin !== undefined && !isLoopback(origin)) {
    throw new Refusal(403, "This server does not answer other sites' web pages.");
  }
}

function readBody(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const { "content-encoding": encoding = "identity", "content-length": stated } = request.headers;
    const refuseSize = (): void =>
      reject(new Refusal(413, `The body is over the limit of ${MAX_BODY_BYTES >> 20} MB.`));
    if (encoding !== "identity") {
      reject(
        new Refusal(415, "The body must not be compressed. Give the official client `compression: false`."),
      );
    }
    if (Number(stated) > MAX_BODY_BYTES) refuseSize();
    const pieces: Buffer[] = [];
    let bytes = 0;
    // The rest of a refused body is read and dropped, or a client that is still sending would miss the reason.
    request.on("data", (piece: Buffer) => {
      bytes += piece.length;
      if (bytes <= MAX_BODY_BYTES) pieces.push(piece);
      else if (pieces.splice(0).length > 0) refuseSize();
    });
    request.on("end", () => resolve(Buffer.concat(pieces).toString())).on("error", reject);
  });
}

function parseRequest(text: string): Parameters<typeof answerRequest>[1] {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    throw new Refusal(422, [
      { loc: ["body"], msg: `not valid JSON (${messageOf(error)})`, type: "json_invalid" },
    ]);
  }
  const parsed = requestSchema.safeParse(body);
  if (parsed.success) return parsed.data;
  const [{ path, message, code }] = parsed.error.issues;
  throw new Refusal(422, [{ loc: ["body", ...path], msg: message, type: code }]);
}

function send(response: ServerResponse, status: number, body: object): void {
  const text = JSON.stringify(body);
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(text),
  });
  response.end(text);
}

/** What answers each path. */
function createRoutes(modelPath: string, name: string) {
  const bytes = readBytes(modelPath);
  const model = parseModel(bytes, modelPath);
  // With no cache, an answer's time does not depend on what was asked before.
  const decider = new Decider(model, { cacheBytes: 0 });
  const { scene, sentenceStyle, lastDecisions } = model.metadata;
  const ending = lastDecisions
    ? `, which end in the caller's last choices: "${new LastDecisions().after("", lastDecisions).trim()}"`
    : "";
  const tickgap: DeciderNote = { scene, sentenceStyle, lastDecisions, sha256: sha256(bytes) };
  const card = {
    name,
    description: `A tickgap decider for ${scene}. It reads ${sentenceStyle} sentences${ending}.`,
    release_date: statSync(modelPath).mtime.toISOString().slice(0, 10),
  };
  const answer = async (request: IncomingMessage): Promise<object> => ({
    model: name,
    ...answerRequest(decider, parseRequest(await readBody(request))),
    tickgap,
  });
  return new Map([
    [SYSTEM_ONE_PATH, { method: "POST", answer }],
    [MODELS_PATH, { method: "GET", answer: async () => ({ models: [card] }) }],
  ]);
}

/** Serves a model file in the System One format. Port 0 takes any free one. */
export async function serveDecider(modelPath: string, host = "127.0.0.1", port = 0): Promise<DeciderServer> {
  const { name } = parse(modelPath);
  const routes = createRoutes(modelPath, name);
  let onLoopback = true;
  const options = { requestTimeout: REQUEST_TIMEOUT_MS, keepAliveTimeout: KEEP_ALIVE_MS };
  const server = createServer(options, async (request, response) => {
    try {
      checkSender(request, onLoopback);
      const route = routes.get(request.url?.split("?")[0] ?? "");
      if (!route) throw new Refusal(404, `This server has POST ${SYSTEM_ONE_PATH} and GET ${MODELS_PATH}.`);
      if (request.method !== route.method) {
        response.setHeader("allow", route.method);
        throw new Refusal(405, `This path takes ${route.method}.`);
      }
      send(response, 200, await route.answer(request));
    } catch (error) {
      const { status, detail } = error instanceof Refusal ? error : { status: 500, detail: messageOf(error) };
      send(response, status, { detail });
    }
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const cause = systemCauseOf(error) ?? messageOf(error);
    throw new InputError(
      `Cannot listen on ${host}, port ${port}: ${cause}. Choose another --host or --port.`,
    );
  }
  const { address, family, port: taken } = server.address() as AddressInfo;
  const url = `http://${family === "IPv6" ? `[${address}]` : address}:${taken}`;
  onLoopback = isLoopback(url);
  return {
    url,
    model: name,
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await new Promise((closed) => server.close(closed));
      clearTimeout(timer);
    },
  };
}
