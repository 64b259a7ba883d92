import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A loopback server that ends with the test. `reply` gets each parsed request, and its number from 1. */
export async function mockServer(reply) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const text = (await request.toArray()).join("");
    const seen = { text, body: JSON.parse(text), path: request.url, headers: request.headers };
    requests.push({ ...seen, port: request.socket.remotePort });
    const body = reply(seen.body, response, requests.length);
    if (body !== undefined) response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.closeAllConnections();
    return new Promise((closed) => server.close(closed));
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** A System One reply that is sure of one option. */
export function choosing(choice: string, probabilities = { [choice]: 1 }) {
  return { model: "mock", answers: { action: { type: "choice", choice, confidence: 1, probabilities } } };
}
