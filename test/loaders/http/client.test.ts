import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { endpointOf, MAX_REPLY_BYTES, postJson } from "../../../src/loaders/http/client.js";
import { mockServer } from "../../support/server.js";

const post = (url, rules = {}) =>
  postJson(new URL(`${url}/v1/x`), "{}", z.object({ ok: z.boolean() }), { timeoutMs: 60_000, ...rules });
const failing = (response, status, text = "busy", headers = {}) =>
  void response.writeHead(status, headers).end(text);

afterEach(() => vi.unstubAllEnvs());

test.each(["", "/", "/v1", "/v1/", "/v1/systemone", "/v1/systemone/"])(
  'a URL that ends in "%s" finds the endpoint',
  (end) => {
    expect(endpointOf(`http://localhost:1/api${end}`, "/v1/systemone").href).toBe(
      "http://localhost:1/api/v1/systemone",
    );
  },
);

test("calls share one connection", async () => {
  const { url, requests } = await mockServer(() => ({ ok: true }));
  for (let call = 0; call < 3; call++) expect(await post(url)).toEqual({ ok: true });
  expect(new Set(requests.map(({ port }) => port)).size).toBe(1);
});

test("an overloaded server and a dropped connection are tried again", async () => {
  const { url, requests } = await mockServer((_, response, call) =>
    call === 1 ? failing(response, 529) : call === 2 ? void response.destroy() : { ok: true },
  );
  expect(await post(url, { retries: 3 })).toEqual({ ok: true });
  expect(requests).toHaveLength(3);
});

test.each([
  [429, 0, 1],
  [429, 1, 2],
  [501, 3, 1],
  [422, 3, 1],
  [307, 3, 1],
])("status %i with %i retries takes %i requests, and is then an error", async (status, retries, calls) => {
  const { url, requests } = await mockServer((_, response) =>
    failing(response, status, "why", { location: "/next" }),
  );
  await expect(post(url, { retries })).rejects.toThrow(
    new RegExp(`^${url}/v1/x: HTTP status ${status}.*why`),
  );
  expect(requests).toHaveLength(calls);
});

test.each([
  ["a page", "<html>\n  hello</html>", /not JSON: <html> hello/],
  ["another shape", '{"ok": 1}', /not valid: ok: .*boolean/],
  ["too much", " ".repeat(MAX_REPLY_BYTES + 1), /over the limit/],
])("a reply of %s is refused with the cause", async (_, text, cause) => {
  const { url } = await mockServer(() => text);
  await expect(post(url)).rejects.toThrow(cause);
});

test("a reply that never ends times out", async () => {
  const { url } = await mockServer((_, response) => void response.write("{"));
  await expect(post(url, { timeoutMs: 50, retries: 3 })).rejects.toThrow(
    /timed out, with no answer in 0.05 s\.$/,
  );
});

test("a server that is down is named with the cause", async () => {
  const { url, close } = await mockServer(() => ({}));
  await close();
  await expect(post(url)).rejects.toThrow(`${url}/v1/x: the connection failed (connection refused).`);
});

test("the key is sent, and stays out of the message even when the server echoes it", async () => {
  vi.stubEnv("TEST_KEY", "sk-secret\n");
  const { url, requests } = await mockServer((_, response) => failing(response, 401, "bad key sk-secret"));
  await expect(post(url, { keyVariable: "TEST_KEY" })).rejects.toThrow(/from TEST_KEY\): bad key \*\*\*$/);
  expect(requests[0].headers.authorization).toBe("Bearer sk-secret");
});

test.each(["a/b+c", String.raw`a\/b+c`, String.raw`a/b\u002Bc`, String.raw`a\\\/b+c`])(
  "a key that is echoed with JSON's escapes stays out too: %s",
  async (echo) => {
    vi.stubEnv("TEST_KEY", "a/b+c");
    const { url } = await mockServer((_, response) => failing(response, 401, `{"error": "${echo}"}`));
    await expect(post(url, { keyVariable: "TEST_KEY" })).rejects.toThrow('{"error": "***"}');
  },
);
