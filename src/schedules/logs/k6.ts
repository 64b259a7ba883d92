// k6 writes a row for each metric of each HTTP exchange, and a redirect is an exchange of its own.
import type { Column, Row, Table } from "../../io/table/table.js";
import type { RequestList } from "./request-list.js";
import type { Tool } from "./tools.js";

const REDIRECT = /^30[12378]$/;
/** More redirects than this are not waiting to be followed. */
const MAX_OPEN_REDIRECTS = 1000;

export interface RowReader {
  readonly latencyOf: (row: Row) => number;
  readonly hasFailed: (row: Row) => boolean;
  readonly isWanted: (row: Row) => boolean;
  /** Told the first row of each request. */
  readonly onRequest: (row: Row) => void;
}

/** A request whose latest answer was a redirect. Its index is -1 if a filter has left it out. */
interface Redirected {
  readonly index: number;
  readonly url: string;
}

/** Says which redirect an exchange follows. The rows of several users interleave, and only their URLs tell them apart. */
class Redirects {
  followed = 0;
  private readonly open: Redirected[] = [];
  private readonly targets = new Map<string, string>();
  private readonly startingUrls = new Set<string>();

  take(url: string): Redirected | undefined {
    const { open, targets, startingUrls } = this;
    let place = open.findIndex((each) => targets.get(each.url) === url);
    if (place < 0 && !startingUrls.has(url)) place = open.findIndex((each) => each.url !== url);
    if (place < 0) {
      if (startingUrls.size < MAX_OPEN_REDIRECTS) startingUrls.add(url);
      return undefined;
    }
    const [redirected] = open.splice(place, 1);
    if (targets.size < MAX_OPEN_REDIRECTS) targets.set(redirected.url, url);
    this.followed++;
    return redirected;
  }

  add(redirected: Redirected): void {
    if (this.open.push(redirected) > MAX_OPEN_REDIRECTS) this.open.shift();
  }
}

/** A request waits for `http_req_blocked` and `http_req_duration` of each of its exchanges. Gives what a reader must know. */
export function collectK6(
  table: Table,
  { metrics }: Tool,
  reader: RowReader,
  requests: RequestList,
): string[] {
  const find = (name: string): Column | undefined => table.find(`${metrics?.tags}${name}`);
  const [metric, value] = [metrics?.name, metrics?.value].map((name) => table.column(name as string));
  const [status, url] = [find("status"), find("url") ?? find("name")];
  const redirects = new Redirects();
  let hasBlocked = false;
  let latest: { readonly index: number; readonly failed: boolean } | undefined;

  table.forEach((row) => {
    const name = metric.text(row).toLowerCase();
    // In JSON, a line without a value declares the metric.
    if (value.value(row) === undefined) return;
    if (name === "http_req_blocked" && latest) {
      hasBlocked = true;
      const blockedMs = reader.latencyOf(row);
      if (latest.index >= 0 && blockedMs !== 0)
        requests.extend(latest.index, blockedMs, latest.failed, row.line);
      latest = undefined;
    }
    if (name !== "http_req_duration") return;
    const address = url?.text(row) ?? "";
    const [latencyMs, failed] = [reader.latencyOf(row), reader.hasFailed(row)];
    const earlier = redirects.take(address);
    let index = earlier?.index ?? -1;
    if (index >= 0) requests.extend(index, latencyMs, failed, row.line);
    else if (reader.isWanted(row)) {
      index = requests.add(latencyMs, failed, row.line);
      reader.onRequest(row);
    }
    latest = { index, failed };
    if (status && REDIRECT.test(status.text(row))) redirects.add({ index, url: address });
  });
  return [
    ...(hasBlocked ? [] : ["it has no rows of http_req_blocked, so the time to connect is left out."]),
    ...(redirects.followed > 0
      ? [`${redirects.followed} redirects count as part of the requests that met them.`]
      : []),
  ];
}
