import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A chat request, as far as tests look at it. */
export interface ChatBody {
  response_format: { json_schema: { schema: { properties: { choice: { enum: string[] } } } } };
  messages: { content: string }[];
}

/** A completion whose message has this content and any further fields. */
export function completion(content: string | null, more = {}, finish = "stop") {
  const choices = [{ index: 0, finish_reason: finish, message: { role: "assistant", content, ...more } }];
  return { body: { choices, usage: { prompt_tokens: 40, completion_tokens: 19, total_tokens: 59 } } };
}

/** A loopback server that lasts until the test ends. When `reply` gives nothing, it never answers. */
export async function chatServer(
  reply: (
    body: ChatBody,
    call: number,
  ) => { status?: number; headers?: Record<string, string>; body: unknown } | undefined,
) {
  const calls: { path?: string; authorization?: string; body: ChatBody }[] = [];
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as ChatBody;
    const answer = reply(
      body,
      calls.push({ path: request.url, authorization: request.headers.authorization, body }) - 1,
    );
    if (answer) response.writeHead(answer.status ?? 200, answer.headers).end(JSON.stringify(answer.body));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, calls, close };
}
