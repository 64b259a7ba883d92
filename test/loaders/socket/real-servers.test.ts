import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it, onTestFinished } from "vitest";
import { play } from "../../../dist/index.js";
import { expectRefusal, tickgapJson } from "../../support/cli.js";
import { FOLLOW_FILES } from "../../support/follow.js";
import { PYTHON, pythonHas } from "../../support/python.js";
import { projectWith } from "../../support/user-files.js";

const FILES = {
  ...FOLLOW_FILES,
  "openpi_server.py": `
from openpi_client import msgpack_numpy
from planner import plan
from websockets.sync.server import serve
def talk(socket):
    socket.send(msgpack_numpy.packb({}))
    for frame in socket:
        seen = msgpack_numpy.unpackb(frame)
        actions = plan({"state": seen["observation/state"], "image": seen["observation/image"]})
        socket.send(msgpack_numpy.packb({"actions": actions, "server_timing": {"infer_ms": actions.sum()}}))
with serve(talk, "127.0.0.1", 0, compression=None) as server:
    print(server.socket.getsockname()[1], flush=True)
    server.serve_forever()
`,
  "keys.py": `
def to_server(observation):
    return {"observation/state": observation["state"], "observation/image": observation["image"], "prompt": "follow"}
`,
  "own_loop.py": `
import json, sys
from keys import to_server
from openpi_client.action_chunk_broker import ActionChunkBroker
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from scene import make_env
env, returns = make_env(), []
broker = ActionChunkBroker(WebsocketClientPolicy(sys.argv[1]), int(sys.argv[2]))
for seed in range(1, 7):
    (observation, _), total, is_over = env.reset(seed), 0, False
    broker.reset()
    while not is_over:
        observation, reward, _, is_over, _ = env.step(broker.infer(to_server(observation))["actions"])
        total += reward
    returns.append(total)
print(json.dumps(returns))
`,
  "harness_server.py": `
import anyio, sys
from planner import plan
from vla_eval.model_servers.predict import PredictModelServer
from vla_eval.model_servers.serve import serve_async
class Server(PredictModelServer):
    def predict(self, observation, context):
        return {"actions": plan(observation)}
async def main():
    async with anyio.create_task_group() as group:
        print(await group.start(serve_async, Server(chunk_size=eval(sys.argv[1])), "127.0.0.1", 0), flush=True)
anyio.run(main)
`,
  "chunks32.py":
    "from planner import plan\nfrom tickgap import Chunk\npolicy = lambda seen: Chunk(plan(seen).astype('float32'))",
};

async function serving(cwd, ...command) {
  const server = spawn(PYTHON, ["-B", ...command], { cwd, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => server.kill("SIGKILL"));
  return `ws://127.0.0.1:${Number(await once(server.stdout, "data"))}`;
}

it.skipIf(!pythonHas("gymnasium", "openpi_client"))(
  "with no waiting, execute= equals openpi's client and chunk broker, episode for episode",
  async () => {
    const cwd = projectWith(FILES);
    const url = await serving(cwd, "openpi_server.py");
    for (const horizon of [1, 4, 7]) {
      const policy = `${url},map=${cwd}/keys.py,execute=${horizon}`;
      const options = { scene: `${cwd}/scene.py`, policy, schedule: "none", seeds: "1..6" };
      const { rows } = await play(options, { python: PYTHON });
      const own = execFileSync(PYTHON, ["-B", "own_loop.py", url, String(horizon)], { cwd });
      expect(rows.map(({ counts }) => counts.return)).toEqual(JSON.parse(own));
    }
  },
);

describe.skipIf(!pythonHas("gymnasium", "vla_eval"))("the harness's server class", () => {
  const split = `split --scene scene.py --python ${PYTHON} --seeds 1..5 --teacher single.py --schedule fixed:150ms --margin 1`;

  it.each([
    ["whole chunks", "None", ""],
    ["one action a call", "8", ",queue=8"],
  ])("serves a split in %s, as the same policy plays it in process", async (_, chunkSize, setting) => {
    const cwd = projectWith(FILES);
    const url = await serving(cwd, "harness_server.py", chunkSize);
    const { splits } = await tickgapJson(
      `${split} --threads 2 --policy far=${url}${setting} near=chunks32.py`,
      { cwd },
    );
    for (const figure of ["gap", "speedGain"])
      expect(splits[0].policies.far[figure]).toEqual(splits[0].policies.near[figure]);
    if (setting) await expectRefusal(`${split} --policy ${url}`, /one observation in 8/, { cwd });
  });

  it("has its error frame quoted", async () => {
    const cwd = projectWith(FILES);
    const url = await serving(cwd, "harness_server.py", "None");
    await expectRefusal(
      `${split} --policy ${url},map=keys.py`,
      /ws:.*observation_failed: KeyError: 'image'/,
      { cwd },
    );
  });
});
