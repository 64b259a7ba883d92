// The two protocols. openpi's server speaks first, and the harness's waits for a hello.
import { z } from "zod";
import { pack } from "./codec.js";
import { Connection } from "./connection.js";

/** One episode's talk with a server. */
export interface Talk {
  ask(observation: object): Promise<unknown>;
  end(): Promise<void>;
}

/** How long a server that has not been met before may take to speak first. */
const FIRST_WORD_MS = 500;
const HARNESS_PROTOCOL_VERSION = 1;

const harnessMessage = z.object({ type: z.string(), payload: z.looseObject({}), seq: z.number() });

function openpiTalk(connection: Connection): Talk {
  return {
    ask(observation) {
      connection.send(pack(observation, "bytes"));
      return connection.receive();
    },
    end: () => connection.close(),
  };
}

/** Undefined if the server answers the hello as no harness does. */
async function harnessTalk(connection: Connection, task: string): Promise<Talk | undefined> {
  let seq = 0;
  const send = (type: string, payload: object): void =>
    connection.send(pack({ type, payload, seq: ++seq, timestamp: Date.now() / 1000 }, "text"));
  const read = (reply: unknown): z.output<typeof harnessMessage> | undefined => {
    const message = harnessMessage.safeParse(reply).data;
    if (message?.type !== "error") return message;
    const { payload } = message;
    throw connection.fail(connection.describeError(String(payload.error ?? JSON.stringify(payload))));
  };
  send("hello", { protocol_version: HARNESS_PROTOCOL_VERSION });
  if (read(await connection.receive())?.type !== "hello") return undefined;
  send("episode_start", { task: { name: task } });
  return {
    async ask(observation) {
      send("observation", observation);
      const message = read(await connection.receive());
      if (message?.type === "action" && message.seq === seq) return message.payload;
      throw connection.fail(
        "the reply is not the action for the latest observation. Turn off any continuous inference, since tickgap imposes the timing.",
      );
    },
    end() {
      send("episode_end", {});
      return connection.close();
    },
  };
}

/** Each talk has a connection of its own, which is all the reset that openpi's protocol has. */
export function talksWith(url: URL, task: string, timeoutMs: number): () => Promise<Talk> {
  let protocol: "openpi" | "harness" | undefined;
  return async function begin(): Promise<Talk> {
    const connection = await Connection.open(url, timeoutMs);
    protocol ??= (await connection.hasFrameWithin(FIRST_WORD_MS)) ? "openpi" : "harness";
    if (protocol === "openpi") {
      // Its metadata.
      await connection.receive();
      return openpiTalk(connection);
    }
    const talk = await harnessTalk(connection, task);
    if (talk) return talk;
    // It did speak first, but was busy.
    protocol = "openpi";
    await connection.close();
    return begin();
  };
}
