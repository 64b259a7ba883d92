import { afterEach, expect, test, vi } from "vitest";
import { chatThinker } from "../../src/http/chat.js";
import type { Question } from "../../src/switch/thinker.js";
import { chatServer, completion } from "../support/chat-server.js";

const offline: Question = {
  instructions: "Get out.",
  state: "A wall is ahead.",
  options: ["left", "right"].map((name) => ({ name, description: `turn ${name}` })),
};
const inGame: Question = {
  ...offline,
  game: { seconds: 3, reasons: ["stuck"], decisions: [], thoughts: [], longestHoldSeconds: 8 },
};
const occasion = { seed: 0, tick: 0, observation: null };
const LEFT = '{"choice": "left"}';

async function ask(
  replies: ({ status?: number; body: unknown } | undefined)[],
  options = {},
  question = offline,
) {
  const { url, calls } = await chatServer((_, call) => replies[call]);
  return {
    reply: await chatThinker(`${url}/v1`, { timeoutMs: 20_000, ...options })(question, occasion),
    calls,
  };
}

afterEach(() => vi.unstubAllEnvs());

test("the request binds the choice to the options, and lists them in words too", async () => {
  const { calls } = await ask([completion(LEFT)], { model: "m", reasoning: true });
  const schema = {
    type: "object",
    properties: { choice: { type: "string", enum: ["left", "right"] } },
    required: ["choice"],
    additionalProperties: false,
  };
  expect(calls[0]).toMatchObject({
    path: "/v1/chat/completions",
    body: {
      ...{ model: "m", stream: false, temperature: 0, max_tokens: 4000 },
      ...{ chat_template_kwargs: { enable_thinking: true }, reasoning_effort: "medium" },
      response_format: { type: "json_schema", json_schema: { name: "pick", schema } },
    },
  });
  expect(calls[0].body.messages[1].content).toMatch(
    /A wall is ahead.*left: turn left.*right: turn right.*"choice"/s,
  );
});

test.each([
  ["content alone", completion(LEFT)],
  ["llama.cpp's reasoning_content", completion(LEFT, { reasoning_content: '{"choice": "right"}' })],
  ["Ollama's reasoning", completion(LEFT, { reasoning: '{"choice": "right"}' })],
  ["think tags in the content", completion(`<think>Not {"choice": "right"}.</think>\n${LEFT}`)],
  ["a fenced reply from a server that ignores the schema", completion(`\`\`\`json\n${LEFT}\n\`\`\``)],
])("it reads %s", async (_, shape) => {
  const { reply, calls } = await ask([shape]);
  expect(reply).toEqual({ choice: "left", tokens: 19, latencyMs: expect.any(Number) });
  expect(calls).toHaveLength(1);
});

test.each([
  ["truncated", completion("", { reasoning_content: "Well," }, "length")],
  ["truncated", completion(null, {}, "length")],
  ["truncated", completion('{"choice": "ri', {}, "length")],
  ["truncated", completion('<think>Perhaps {"choice": "right"}', {}, "length")],
  ["malformed", completion("Go right.")],
  ["not-offered", completion('{"choice": "up"}')],
])("a %s reply is asked for once more, without reasoning", async (fallback, shape) => {
  const { reply, calls } = await ask([shape, completion(LEFT)], { reasoning: true });
  expect(reply).toMatchObject({ choice: "left", fallback, tokens: 38 });
  expect(calls[1].body).toMatchObject({
    max_tokens: 200,
    chat_template_kwargs: { enable_thinking: false },
    reasoning_effort: "none",
  });
  const twice = await ask([shape, shape]);
  expect([twice.reply.choice, twice.reply.failure, twice.calls.length]).toEqual([undefined, fallback, 2]);
});

test("in a game it reads the thought and the hold, within their bounds", async () => {
  const content = JSON.stringify({ thought: "x".repeat(500), choice: "right", hold_seconds: 99 });
  const { reply, calls } = await ask([completion(content)], {}, inGame);
  expect(reply).toMatchObject({ choice: "right", thought: "x".repeat(240), holdSeconds: 8 });
  expect(calls[0].body).toMatchObject({ temperature: 0.3, max_tokens: 200 });
});

test.each([
  [
    { status: 400, body: { error: { message: "too long", type: "exceed_context_size_error" } } },
    /400.*exceed_context_size_error/,
  ],
  [
    { status: 500, body: { error: { message: "out of memory", type: "server_error" } } },
    /500.*out of memory/,
  ],
  [{ body: { choices: [] } }, /not valid: choices/],
])("an error is a failure in the server's words: %j", async (shape, error) => {
  const { reply, calls } = await ask([shape], { reasoning: true });
  expect(reply).toMatchObject({ failure: "server", error: expect.stringMatching(error) });
  expect(calls).toHaveLength(1);
});

test("a server that refuses the fields that turn reasoning off is asked without them", async () => {
  const { url, calls } = await chatServer((body) =>
    "chat_template_kwargs" in body ? { status: 400, body: {} } : completion(LEFT),
  );
  const thinker = chatThinker(url, { timeoutMs: 20_000 });
  expect([(await thinker(offline, occasion)).choice, (await thinker(offline, occasion)).choice]).toEqual([
    "left",
    "left",
  ]);
  expect(calls).toHaveLength(3);
});

test("a silent server times out", async () => {
  const { reply } = await ask([undefined], { timeoutMs: 50 });
  expect(reply.failure).toBe("timeout");
  expect(reply.latencyMs).toBeGreaterThanOrEqual(45);
});

test("the key comes from the environment, and no reply repeats it", async () => {
  vi.stubEnv("TICKGAP_THINKER_API_KEY", "made-up-key");
  const refused = await ask([{ status: 401, body: { error: { message: "made-up-key is wrong" } } }]);
  const echoed = await ask([completion('{"choice": "left", "thought": "made-up-key"}')]);
  expect(refused.calls[0].authorization).toBe("Bearer made-up-key");
  expect([refused.reply.failure, echoed.reply.choice]).toEqual(["server", "left"]);
  expect(JSON.stringify([refused.reply, echoed.reply])).not.toContain("made-up-key");
});
