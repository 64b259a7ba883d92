// What a policy's settings need to know of chat servers. It is apart from the client, which is slow to load.

export const CHAT_PATH = "/chat/completions";
export const EFFORTS = ["none", "minimal", "low", "medium", "high"] as const;
export type Effort = (typeof EFFORTS)[number];

/** Whether a URL names the chat endpoint itself. */
export function isChatEndpoint(address: string): boolean {
  return address.replace(/\/+$/, "").endsWith(CHAT_PATH);
}
