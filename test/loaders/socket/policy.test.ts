import { once } from "node:events";
import { Packr, Unpackr } from "msgpackr";
import { describe, expect, it, onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { createRandom } from "../../../src/engine/random.js";
import { contentsOf, expectRefusal, tickgap, tickgapJson } from "../../support/cli.js";
import { projectWith } from "../../support/user-files.js";

const packer = new Packr({ useRecords: false });
const unpacker = new Unpackr({ useRecords: false, mapsAsObjects: false });
const KEY = "sk-very-secret";

const FILES = {
  "scene.mjs": `export default { tickMs: 50, lag: 0, onSkip: "repeat", idle: [0], metrics: { sum: { count: "sum", better: "higher" } },
    start: () => ({ tick: 0, sum: 0, get done() { return this.tick === 12; }, observe() { return [this.tick]; },
      step([push]) { this.sum += push; this.tick++; }, counts() { return { sum: this.sum }; } }) };`,
  "map.mjs": `export const toServer = ([tick], timing) => ({ pixels: new Uint8Array([tick]), delay: timing.delay });
    export const fromServer = ({ plan }) => plan;`,
};
const playing = (policy) => `play --scene scene.mjs --seeds 1..2 --schedule none --policy ${policy}`;

/** An openpi server on loopback, which ends with the test. */
async function serving(answer, { metadataAfterMs = 0, ...options } = {}) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, ...options });
  const requests = [];
  server.on("connection", (socket, { headers }) => {
    const ready = new Promise((go) => setTimeout(go, metadataAfterMs)).then(() =>
      socket.send(packer.pack({})),
    );
    socket.on("message", async (data) => {
      await ready;
      requests.push({ headers, sent: unpacker.unpack(data) });
      const reply = answer(socket, requests.at(-1).sent);
      if (reply !== undefined) socket.send(typeof reply === "string" ? reply : packer.pack(reply));
    });
  });
  await once(server, "listening");
  const close = () => {
    for (const client of server.clients) client.terminate();
    return new Promise((closed) => server.close(closed));
  };
  onTestFinished(close);
  return { url: `ws://127.0.0.1:${server.address().port}`, requests, close };
}

describe("a policy server", () => {
  it.each([
    ["one action", [2], 24, false],
    ["a chunk", [[1], [5]], 12, true],
    ["a batch of one chunk", [[[3], [5]]], 36, true],
  ])("may answer with %s", async (_, actions, sum, isChunked) => {
    const { url } = await serving(() => ({ actions }));
    const { metrics, chunks } = await tickgapJson(playing(url), { cwd: projectWith(FILES) });
    expect([metrics.sum.estimate, chunks !== undefined]).toEqual([sum, isChunked]);
  });

  it("that samples is refused for a queue all the same", async () => {
    const [random, queue] = [createRandom(1, "noise"), []];
    const { url } = await serving((_, sent) => {
      if (queue.length === 0) queue.push(...[0, 1, 2, 3, 4].map((at) => sent.get("tick") + at));
      return { actions: [queue.shift() + random()] };
    });
    const cwd = projectWith({
      "scene.mjs": FILES["scene.mjs"].replace("[this.tick]", "{ tick: this.tick }"),
    });
    await expectRefusal(playing(url), ["hidden-queue", "queue=5"], { cwd });
  });

  it.each([
    [0, 0, false],
    [0, 1, true],
    [0.5, 0, false],
    [0.5, 1, true],
  ])(
    "with noise of %d, whose answers move by %d during the run, is said to have changed: %s",
    async (noise, move, is) => {
      const random = createRandom(1, "noise");
      const { url, requests } = await serving(() => ({
        actions: [noise * random() + (requests.length > 100 ? move : 0)],
      }));
      const line = playing(`${url},queue=1`).replace("1..2", "1..12");
      const { warnings } = await tickgapJson(line, { cwd: projectWith(FILES) });
      expect(warnings.some((warning) => warning.includes("differently at the end of the run"))).toBe(is);
    },
  );

  it("is known for openpi's even when it is slow to speak", async () => {
    const { url } = await serving(() => ({ actions: [[1]] }), { metadataAfterMs: 600 });
    const { metrics } = await tickgapJson(
      `${playing(url)} --seeds 1 --schedule paused`.replace("--schedule none ", ""),
      {
        cwd: projectWith(FILES),
      },
    );
    expect(metrics.sum.estimate).toBe(12);
  });

  it("gets what the map makes, with arrays as bytes, and the key, which stays out of the result", async () => {
    const { url, requests } = await serving(() => ({ plan: [[1], [2], [3]] }));
    const cwd = projectWith(FILES);
    const env = { ...process.env, TICKGAP_API_KEY: KEY };
    const { metrics, plan } = await tickgapJson(`${playing(`${url},map=map.mjs,execute=3`)} --out out`, {
      cwd,
      env,
    });
    expect(metrics.sum.estimate).toBe(24);
    expect(plan.files).toHaveProperty(["map.mjs"]);
    const { headers, sent } = requests.at(-1);
    expect(headers.authorization).toBe(`Api-Key ${KEY}`);
    expect(sent.get("delay")).toBe(1);
    expect([...sent.get("pixels")]).toEqual(
      Object.entries({ __ndarray__: true, data: Buffer.of(9), dtype: "<u1", shape: [1] }).map(
        ([key, value]) => [Buffer.from(key), value],
      ),
    );
    expect(JSON.stringify(contentsOf(`${cwd}/out`))).not.toContain(KEY);
  });

  it.each([
    ["hangs", () => undefined, /timed out, with no answer in 0.3 s/],
    [
      "fails",
      () => "Traceback (most recent call last):\n  File x\nKeyError: 'state'",
      /KeyError: 'state'.*map=FILE/,
    ],
    [
      "goes away",
      (socket) => socket.close(1011, "out of memory"),
      /closed the connection with code 1011: out of memory/,
    ],
    ["has no actions", () => ({ plan: [] }), /has no "actions"/],
    ["has an empty chunk", () => ({ actions: [] }), /actions are empty/],
    ["sends other bytes", (socket) => socket.send(Buffer.of(0x92)), /not msgpack/],
  ])("that %s gets a message with its URL", async (_, answer, message) => {
    const { url } = await serving(answer);
    const cause = new RegExp(`${url}/: .*${message.source}`);
    await expectRefusal(`${playing(url)} --timeout 300ms`, cause, { cwd: projectWith(FILES) });
  });

  it("that is down or refuses the key gets a message too, and one that echoes the key is not quoted", async () => {
    const project = { cwd: projectWith(FILES), env: { ...process.env, TICKGAP_API_KEY: KEY } };
    const guarded = await serving(() => undefined, { verifyClient: () => false });
    await expectRefusal(playing(guarded.url), /status 401.*TICKGAP_API_KEY/, project);
    await guarded.close();
    await expectRefusal(playing(guarded.url), /ws:.*connection refused/, project);
    const echoing = await serving(() => `bad key ${KEY}`);
    expect((await tickgap(playing(echoing.url), project)).stderr).toMatch(
      /bad key \*\*\* \[server-failed\]\n$/,
    );
    await expectRefusal(playing(`${echoing.url}?key=1`), /no user name, password or query/, project);
  });
});
