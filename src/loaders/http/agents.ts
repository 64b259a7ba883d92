import http from "node:http";
import https from "node:https";
import { getProxyForUrl } from "proxy-from-env";
import { InputError } from "../../io/input-error.js";

// With a time-out of its own, an agent also heeds the server's, and drops a connection before the server does.
const OPTIONS = { keepAlive: true, timeout: 60_000 };
const direct = { plain: new http.Agent(OPTIONS), secure: new https.Agent(OPTIONS) };
const proxied = new Map<string, http.Agent>();

/** A proxy would look for these on its own machine. */
const THIS_MACHINE = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** How a URL is reached: through the proxy that `HTTP_PROXY`, `HTTPS_PROXY` or `ALL_PROXY` names, unless `NO_PROXY` lists it. */
export async function routeTo(url: URL): Promise<{ agent: http.Agent; isProxied: boolean }> {
  const isSecure = ["https:", "wss:"].includes(url.protocol);
  const proxy = THIS_MACHINE.test(url.hostname) ? "" : getProxyForUrl(url.href.replace(/^ws/, "http"));
  if (proxy === "") return { agent: isSecure ? direct.secure : direct.plain, isProxied: false };
  // The variable's value is not quoted, since it may hold a password.
  if (!/^https?:\/\//i.test(proxy) || !URL.canParse(proxy))
    throw new InputError(
      `The proxy variable for ${url.origin} is no http:// or https:// URL. Correct it, or add ${url.hostname} to NO_PROXY.`,
    );
  const key = `${url.protocol} ${proxy}`;
  const agent =
    proxied.get(key) ??
    // All but plain HTTP goes through a tunnel.
    (url.protocol !== "http:"
      ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, OPTIONS)
      : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, OPTIONS));
  proxied.set(key, agent);
  return { agent, isProxied: true };
}
