import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { choice, noul, score, TypeSafeClient, UnprocessableEntityError } from "@typesafe-ai/sdk";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { serve } from "../../dist/commands/serve/command.js";
import { MAX_BODY_BYTES } from "../../dist/live/decider-server.js";
import { BIN, expectRefusal } from "../support/cli.js";

const server = await serve({ port: 0 });
afterAll(server.close);

const client = new TypeSafeClient({ baseURL: server.url, apiKey: "unused", retry: { maxRetries: 0 } });
const state = "enemy right a21 d7 | enemies 1 | phase left | gun ready | ammo 15";
const move = choice("Pick.", { left: "turn left", right: "turn right", fire: "fire the gun" });
const asking = (question) => JSON.stringify({ state, questions: { question } });

async function send(body, { path = "/v1/systemone", method = "POST", headers = {} } = {}) {
  const [response] = await once(request(server.url + path, { method, headers }).end(body), "response");
  return { status: response.statusCode, text: (await response.toArray()).join("") };
}

test("the official client gets answers of all three types, and the list of models", async () => {
  const questions = {
    move,
    risk: score("Rate it.", ["none", { level: "some" }, "deadly"]),
    stuck: noul("Stuck?"),
  };
  const { model, answers, usage } = await client.systemOne({ state, questions });
  expect({ model, choice: answers.move.choice }).toEqual({ model: "original", choice: "right" });
  const { left, right, fire } = answers.move.probabilities;
  expect(left + right + fire).toBeCloseTo(1, 6);
  expect(answers.move.confidence).toBeCloseTo((3 * right - 1) / 2, 9);
  expect(answers.risk.score).toBeCloseTo(
    answers.risk.probabilities[1] + 2 * answers.risk.probabilities[2],
    9,
  );
  expect(answers.risk.legend).toEqual({ 0: "none", 1: { level: "some" }, 2: "deadly" });
  expect(answers.stuck.noul).toSatisfy((share) => share >= 0 && share <= 1);
  expect(usage.output_tokens).toBe(0);
  expect(await client.models.list()).toMatchObject([{ name: "original" }]);
});

test("a state may be an object or null, and an option needs no description", async () => {
  const questions = { only: choice(null, { wait: null }) };
  for (const other of [{ health: 40 }, null]) {
    const { answers } = await client.systemOne({ state: other, questions });
    expect(answers.only).toMatchObject({ choice: "wait", confidence: 1 });
  }
});

test("the official client can read why a question type is refused", async () => {
  const error = await client
    .systemOne({ state, questions: { where: { type: "box" } } })
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UnprocessableEntityError);
  expect(error.message).toMatch(/questions\.where\.type: .*choice, score and noul/);
});

const manyOptions = Object.fromEntries(Array.from({ length: 256 }, (_, index) => [`option ${index}`, null]));
const oversized = " ".repeat(MAX_BODY_BYTES + 1);

test.each([
  ["broken JSON", "{", {}, 422, /not valid JSON/],
  ["no state", JSON.stringify({ questions: { move } }), {}, 422, /"state"/],
  ["no question", JSON.stringify({ state, questions: {} }), {}, 422, /1 to 64 questions/],
  ["too many options", asking(choice("Pick.", manyOptions)), {}, 422, /1 to 255 options/],
  ["deep nesting", `{"state":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, {}, 422, /nesting/],
  ["a large body", oversized, {}, 413, /limit of 1 MB/],
  ["a large body of unstated size", oversized, { headers: { "transfer-encoding": "chunked" } }, 413, /limit/],
  ["a compressed body", "x", { headers: { "content-encoding": "zstd" } }, 415, /compression: false/],
  ["another path", "", { path: "/v1/other" }, 404, /POST \/v1\/systemone/],
  ["another method", "", { method: "GET" }, 405, /POST/],
  ["a foreign Host", asking(move), { headers: { host: "localhost.example" } }, 403, /loopback/],
  ["a foreign Origin", asking(move), { headers: { origin: "https://site.example" } }, 403, /web pages/],
])("%s is refused, and the server goes on", async (_, body, options, status, reason) => {
  expect(await send(body, options)).toEqual({ status, text: expect.stringMatching(reason) });
  expect((await send(asking(move))).status).toBe(200);
});

test("the command prints its loopback URL, and ends cleanly with a connection open", async () => {
  const child = spawn(process.execPath, [BIN, "serve", "--port", "0"]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec((await once(child.stdout, "data"))[0]);
  expect((await fetch(`${url}/v1/models`)).status).toBe(200);
  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a port that is taken and a policy that is no decider are refused", async () => {
  await expectRefusal(`serve --port ${new URL(server.url).port}`, /address already in use/);
  await expect(serve({ policy: "teacher", port: 0 })).rejects.toThrow(/no decider.*original/);
});
