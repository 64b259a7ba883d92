import { afterEach, expect, test, vi } from "vitest";
import { chatThinker } from "../../../src/loaders/http/chat.js";
import type { Question } from "../../../src/switch/thinker.js";
import { chatServer, completion } from "../../support/chat-server.js";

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
  const { calls } = await ask([completion(LEFT)], { model: "m", effort: "medium" });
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
  expect(reply).toEqual({
    choice: "left",
    tokens: 19,
    reasoned: expect.any(Boolean),
    latencyMs: expect.any(Number),
  });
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
  const { reply, calls } = await ask([shape, completion(LEFT)], { effort: "medium" });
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
  const { reply, calls } = await ask(Array(4).fill(shape), { effort: "medium" });
  expect(reply).toMatchObject({ failure: "server", error: expect.stringMatching(error) });
  // A refusal is followed by the barest request, under each name of the token limit. A 500 is first repeated.
  expect(calls).toHaveLength({ 400: 3, 500: 4 }[shape.status] ?? 1);
});

const refusal = (message: string, status = 400) => ({ status, body: { error: { message } } });

/** A strict server that names one fault at a time, and takes these efforts. */
const strict = (efforts: string[]) => (body) => {
  if (body.reasoning_effort && !efforts.includes(body.reasoning_effort))
    return refusal("Bad 'reasoning_effort'.");
  if (body.chat_template_kwargs) return refusal("Unknown: 'chat_template_kwargs'.");
  if (efforts.length === 0) return completion(LEFT);
  if (body.max_tokens) return refusal("Not 'max_tokens', but 'max_completion_tokens'.");
  return "temperature" in body ? refusal("No 'temperature' here.") : completion(LEFT);
};
const mutelyWithout = (field: string) => (body) => (field in body ? refusal("") : completion(LEFT));
const OFF = { chat_template_kwargs: { enable_thinking: false } };
const PLAIN = { temperature: 0, max_tokens: 200 };

test.each([
  [
    "can stop reasoning",
    strict(["none", "medium"]),
    false,
    { max_completion_tokens: 200, reasoning_effort: "none" },
  ],
  [
    "always reasons",
    strict(["low", "medium"]),
    false,
    { max_completion_tokens: 4000, reasoning_effort: "low" },
  ],
  [
    "is asked to reason",
    strict(["medium"]),
    true,
    { max_completion_tokens: 4000, reasoning_effort: "medium" },
  ],
  ["never reasons", strict([]), false, PLAIN],
  ...[400, 500].map((status) => [
    `answers only the effort none with ${status}`,
    (body) => (body.reasoning_effort === "none" ? refusal("", status) : completion(LEFT)),
    false,
    { ...PLAIN, ...OFF, max_tokens: 4000, reasoning_effort: "minimal" },
  ]),
  [
    "names the effort",
    (body) => (body.reasoning_effort ? refusal("reasoning_effort", 422) : completion(LEFT)),
    false,
    { ...PLAIN, ...OFF },
  ],
  ["mutely refuses the effort", mutelyWithout("reasoning_effort"), false, { ...PLAIN, ...OFF }],
  [
    "mutely refuses the template's fields",
    mutelyWithout("chat_template_kwargs"),
    false,
    { ...PLAIN, reasoning_effort: "none" },
  ],
])("a server that %s loses only the fields that it refuses, once", async (_, answer, reasoning, expected) => {
  const { url, calls } = await chatServer(answer);
  const thinker = chatThinker(url, { timeoutMs: 20_000, effort: reasoning ? "medium" : undefined });
  expect((await thinker(offline, occasion)).choice).toBe("left");
  const learning = calls.length;
  await thinker(offline, occasion);
  expect(calls).toHaveLength(learning + 1);
  const { messages, response_format, stream, ...fields } = calls[learning].body;
  expect(fields).toEqual(expected);
});

test.each([
  [["json_schema"], { type: "json_object" }],
  [["json_schema", "json_object"], undefined],
])("a server that refuses the formats %j is asked in the next best", async (refused, format) => {
  const { url, calls } = await chatServer((body) =>
    refused.includes(body.response_format?.type) ? refusal("") : completion(LEFT),
  );
  expect((await chatThinker(url, { timeoutMs: 20_000 })(offline)).choice).toBe("left");
  expect(calls.at(-1).body).toMatchObject({ ...PLAIN, ...OFF, reasoning_effort: "none" });
  expect(calls.at(-1).body.response_format).toEqual(format);
});

test("reasoning that was asked for is not dropped to get an answer", async () => {
  const { url } = await chatServer(strict([]));
  expect((await chatThinker(url, { timeoutMs: 20_000, effort: "medium" })(offline, occasion)).failure).toBe(
    "server",
  );
});

test("a refusal for another cause changes no later request", async () => {
  const { url, calls } = await chatServer((body) =>
    /wall/.test(body.messages[1].content) ? refusal("Too long.") : completion(LEFT),
  );
  const thinker = chatThinker(url, { timeoutMs: 20_000 });
  expect((await thinker(offline, occasion)).error).toMatch(/Too long/);
  await thinker({ ...offline, state: "Clear." }, occasion);
  expect(calls.at(-1).body).toMatchObject({ ...OFF, reasoning_effort: "none" });
});

test("a model that reasons unasked is given room for it", async () => {
  const { url } = await chatServer((body) =>
    body.max_tokens < 1000
      ? completion("", { reasoning: "Well," }, "length")
      : completion(LEFT, { reasoning: "Well, left." }),
  );
  const thinker = chatThinker(url, { timeoutMs: 20_000 });
  expect(await thinker(offline, occasion)).toMatchObject({
    choice: "left",
    fallback: "truncated",
    reasoned: true,
  });
  expect((await thinker(offline, occasion)).fallback).toBeUndefined();
});

test.each([
  ["/v1beta/openai/", "/v1beta/openai/chat/completions"],
  ["/api", "/api/chat/completions"],
  ["/api", "/api/v1/chat/completions"],
  ["/v2/team", "/v2/team/v1/chat/completions"],
  ["/chat/completions", "/chat/completions"],
])("the base URL %s reaches %s", async (base, path) => {
  const { url, calls } = await chatServer((_, call) =>
    calls[call].path === path ? completion(LEFT) : refusal("", 404),
  );
  expect((await chatThinker(url + base, { timeoutMs: 20_000 })(offline, occasion)).choice).toBe("left");
});

test.each([
  [{ "retry-after-ms": "700", "retry-after": "0" }],
  [{ "retry-after": "Wed, 01 Jan 2020 00:00:01 GMT", date: "Wed, 01 Jan 2020 00:00:00 GMT" }],
])("a busy server is asked again after %j, and the wait is no thinking time", async (headers) => {
  const startedAt = performance.now();
  const { reply } = await ask([{ ...refusal("Slow down.", 429), headers }, completion(LEFT)]);
  expect(reply.choice).toBe("left");
  expect(performance.now() - startedAt - reply.latencyMs).toBeGreaterThan(690);
});

test("a proxy carries calls to other machines, and none to this one", async () => {
  const [proxy, local] = [await chatServer(() => completion(LEFT)), await chatServer(() => completion(LEFT))];
  for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, proxy.url);
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  for (const url of ["http://model.invalid", local.url])
    await chatThinker(url, { timeoutMs: 20_000 })(offline, occasion);
  expect(proxy.calls.map(({ path }) => path)).toEqual(["http://model.invalid/v1/chat/completions"]);
  expect(local.calls).toHaveLength(1);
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
