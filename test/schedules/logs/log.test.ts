import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { readLatencyLog } from "../../../src/schedules/logs/log.js";
import { scratchFile } from "../../support/cli.js";

const read = (content, settings = {}) => readLatencyLog(scratchFile("log", content), settings);
const jsonLines = (...records) => records.map((record) => JSON.stringify(record)).join("\n");

const k6Point = (metric, value, tags) => ({ metric, type: "Point", data: { time: "", value, tags } });
const K6_LINES = jsonLines(
  { type: "Metric", metric: "http_req_duration", data: { name: "http_req_duration", type: "trend" } },
  k6Point("http_req_duration", 42, { status: "404", expected_response: "true" }),
  k6Point("vus", 1, null),
  k6Point("http_req_duration", 3, { status: "0", expected_response: "false" }),
  k6Point("http_req_duration", 1500, { status: "200" }),
);
const harEntry = (second, time, status, url = "http://a/act") => ({
  startedDateTime: `2020-01-01T01:00:0${second}.000+01:00`,
  time,
  request: { url },
  response: { status },
});
const har = (...entries) => `\ufeff${JSON.stringify({ log: { entries } }, null, 2)}`;
const HYPERFINE = { command: "ask", times: [0.042, 0.003, 1.5], exit_codes: [0, null, 0] };
const VLLM = {
  request_throughput: 1,
  ttfts: [0.04, 0.003, 1],
  itls: [[0.002], [], [0.25, 0.25]],
  errors: ["", "x", ""],
};

// Each log holds the same three requests: 42 ms, a failure after 3 ms, and 1.5 s.
it.each([
  [
    "hey",
    "with several workers",
    "response-time,DNS+dialup,status-code,offset\n0.0030,0,500,0.2\n0.0420,0,200,0.1\n1.5000,0,200,0.3",
  ],
  [
    "oha",
    "",
    "request-start,DNS,DNS+dialup,request-duration,bytes,status\n0,0,0,0.042,1,200\n1,0,0,0.003,1,503\n2,0,0,1.5,1,200",
  ],
  [
    "k6",
    "as CSV",
    "metric_name,timestamp,metric_value,expected_response,status\nhttp_reqs,1,1.0,true,200\nhttp_req_duration,1,42.0,true,200\nhttp_req_duration,1,3.0,false,500\nvus,1,1.0,,\nhttp_req_duration,2,1500.0,true,200",
  ],
  ["k6", "as JSON lines", K6_LINES],
  ["k6", "gzipped", gzipSync(K6_LINES)],
  [
    "JMeter",
    "with threads and a stack trace",
    `timeStamp,elapsed,responseCode,responseMessage,success,Latency\n20,3,Non HTTP,"reset,\n${"\tat a.b\n".repeat(9)}",false,0\n10,42,404,,true,0\n30,1500,200,OK,true,0`,
  ],
  [
    "JMeter",
    "with bars and dates",
    "timeStamp|elapsed|responseCode\n2020/01/02 00:00:00.000|1500|200\n2020/01/01 10:00:00.001|42|200\n2020/01/01 10:00:00.002|3|500",
  ],
  [
    "JMeter",
    "without a header",
    "1600000000000,42,act,200,OK,T 1-1,text,true,,9\n1600000000100,3,act,500,No,T 1-1,text,false,bad,9\n1600000000200,1500,act,200,OK,T 1-1,text,true,,9",
  ],
  [
    "JMeter",
    "as XML",
    '<?xml version="1.0"?>\n<testResults>\n<httpSample t="42" lt="1" ts="1" s="true" lb="act">\n<httpSample t="7" ts="1" s="true" lb="act-0"/>\n</httpSample>\n<sample t="3" ts="2" s="false" lb="act"/>\n<httpSample t="1500" ts="3" s="true" lb="act"/></testResults>',
  ],
  [
    "vegeta",
    "as CSV",
    "1600000000000000000,200,42000000,0,2,,b2s=,,0,GET,http://a,\n1600000001000000000,0,3000000,0,0,EOF,,,1,GET,http://a,\n1600000002000000000,200,1500000000,0,2,,b2s=,,2,GET,http://a,",
  ],
  [
    "curl",
    "as JSON lines",
    jsonLines(
      ...[
        [0.042, 0],
        [0.003, 18],
        [1.5, 0],
      ].map(([time_total, exitcode]) => ({ time_total, http_code: 200, exitcode })),
    ),
  ],
  ["HAR", "out of order", har(harEntry(3, 1500, 304), harEntry(1, 42, 200), harEntry(2, 3, 0))],
  ["hyperfine", "with a killed command", JSON.stringify({ results: [HYPERFINE] }, null, 2)],
  [
    "hyperfine",
    "2",
    JSON.stringify({
      results: [
        {
          measurements: HYPERFINE.times.map((value, index) => ({
            time_wall_clock: { value, unit: "second" },
            exit_code: index % 2,
          })),
        },
      ],
    }),
  ],
  [
    "vegeta",
    "as JSON lines",
    jsonLines(
      ...[
        [42e6, 200],
        [3e6, 0],
        [15e8, 200],
      ].map(([latency, code], seq) => ({
        attack: "",
        seq,
        code,
        timestamp: `2020-01-01T00:00:0${seq}.123456789+09:00`,
        latency,
        bytes_in: 0,
        error: "",
      })),
    ),
  ],
  ["vLLM", "from its tokens", JSON.stringify(VLLM)],
  ["vLLM", "with latencies", JSON.stringify({ ...VLLM, itls: [[], [], []], latencies: [0.042, 0.003, 1.5] })],
])("reads a log of %s %s", (tool, _, content) => {
  const log = read(content);
  expect([log.tool, [...log.latenciesMs], [...log.failed]]).toEqual([tool, [42, 3, 1500], [0, 1, 0]]);
});

it.each([
  ["200 0.042\n000 0.003\n200 1.5", { column: "2", unit: "s", status: "1" }],
  ["200 0.042\n500 0.003\n200 1.5", { column: "2", unit: "seconds" }],
  ["Load test\n\n;Latency (s);Status Code\n0;0,042;200.0\n1;0,003;timeout\n2;1,5;200 OK", {}],
  ["latencyUs,ok\n42000,True\n3000,False\n1500000,True", {}],
  ["t,took,success\n1,42ms,1\n2,3 ms,0\n3,1.5s,1", { column: "TOOK" }],
  ["ms,result\n42,hit\n3,miss\n1500,Warm", { status: "result", ok: "hit|warm" }],
  ["ms,error_code\n42,\n3,429\n1500,", {}],
  ["ms,StatusCode\n42,Unset\n3,Error\n1500,STATUS_CODE_OK", {}],
  ["ms,grpc_status\n42,0\n3,1\n1500,0", {}],
  ["ms,code\n42,0\n3,14\n1500,0", {}],
  ["ms,error\n42,0\n3,1\n1500,0", {}],
  ["ms,error\n42,0\n3,7\n1500,0", { status: "error" }],
  ["ms,ok\n9000,1\n800,0\n42,1\n3,0\n1500,1", { skip: 2 }],
  ["queue_ms,run-time_s,ok\n2,0.04,1\n3,0,0\n500,1,1", { column: "queue_ms+run-time_s" }],
  [
    "a,b,ok\n2020-01-01T00:00:00Z,2020-01-01T01:00:00.042+01:00,1\n2020-01-01 00:00:01.5,2020-01-01 00:00:01.503,0\n2020-01-01T23:59:59Z,2020-01-02T00:00:00.5Z,1",
    { column: "b-a" },
  ],
  [
    JSON.stringify({
      duration: 9,
      runs: [
        {
          calls: [
            { ms: 42, ok: true },
            { ms: 3, ok: false },
          ],
        },
        { calls: [{ ms: 1500, ok: true }] },
      ],
    }),
    { records: "runs.calls" },
  ],
  ["ms,exception\n42,\n3,Reset\n1500,", {}],
  ["ms,status,timeout\n42,200,False\n3,200,True\n1500,200,False", {}],
  ["ms,status,timeout\n42,200,5000\n3,500,5000\n1500,200,5000", {}],
  [jsonLines({ ms: 42, error: null }, { ms: 3, error: { reason: "x" } }, { ms: 1500, error: null }), {}],
  ['{"ms":42,"ok":true},\n{"ms":3,"ok":false},\n{"ms":1500,"ok":true},', {}],
  ["route,ms,error\n/act,42,\n/act/2,9,\n/act,3,reset\n/act,1500,", { filter: "/act" }],
  [
    jsonLines({ r: { ms: 42 } }, { step: 1 }, { r: { ms: 3 }, error: { message: "x" } }, { r: { ms: 1500 } }),
    {},
  ],
  [JSON.stringify({ results: [{ times: [9] }, HYPERFINE] }), { run: 2 }],
  [jsonLines({ ...VLLM, ttfts: [9, 9, 9] }, VLLM), { run: 2 }],
  [
    har(
      harEntry(1, 42, 200),
      harEntry(2, 3, 500),
      harEntry(3, 9, 200, "http://a/logo"),
      harEntry(4, 1500, 200),
    ),
    { filter: "act" },
  ],
])("reads %j with %j", (content, settings) => {
  const log = read(content, settings);
  expect([[...log.latenciesMs], [...log.failed]]).toEqual([
    [42, 3, 1500],
    [0, 1, 0],
  ]);
});

it.each([
  "42\n3\n\n1500\n",
  "42ms\n3ms\n1.5s",
  "My test\nlatency\n42\n3\n1500",
  ",0\n0,42\n1,3\n2,1500",
  "[42, 3, 1500]",
  "ms,status\n42,\n3,\n1500,",
])("reads the lone column of %j, and says that failures are unmarked", (content) => {
  const log = read(content, { unit: "ms" });
  expect([...log.latenciesMs]).toEqual([42, 3, 1500]);
  expect(log.warnings).toEqual([expect.stringMatching(/nothing in it marks failed requests/)]);
});

const rows = (line) => Array.from({ length: 12 }, (_, index) => line(index + 1)).join("\n");

it("does not take a clock for the latencies", () => {
  for (const header of ["elapsed_s,infer_ms", "time_s,infer", "elapsed_s,latency"]) {
    const log = `${header}\n${rows((row) => `${row},${row % 3}.5`)}`;
    expect(() => read(log)).toThrow(/which column holds the latencies\? \w+_s only rises/);
  }
  expect(read(`elapsed_ms,status\n${rows((row) => `${row},200`)}`).sorted).toBe(true);
  expect(() => read("queue_ms,latency,duration\n1,2,3")).toThrow(/which column/);
});

it("passes over the 0 that pandas writes above a series", () => {
  expect(read(`0\n${rows((row) => `${row}.5`)}`, { unit: "ms" }).latenciesMs).toHaveLength(12);
  expect(read(`0\n${rows(String)}`, { unit: "ms" }).latenciesMs).toHaveLength(13);
});

it("finds the decimal mark in cells that state their unit", () => {
  expect(read("28.918 ms\n5.5 ms", { status: "none" }).warnings).toEqual([]);
});

it.each([
  ["vLLM's zero", JSON.stringify({ ttfts: [0, 0.005], itls: [[], []], errors: ["", ""] })],
  ["a browser's -1", har(harEntry(1, -1, -1), harEntry(2, 5, 200))],
  [
    "k6's zero",
    jsonLines(
      ...[
        [0, "0"],
        [5, "200"],
      ].map(([ms, status]) => k6Point("http_req_duration", ms, { status })),
    ),
  ],
  ["a blank", "ms,status\n,200\n5,200"],
  ["a quoted blank", 'ms\n""\n5'],
  ["NaN", "NaN\n5ms"],
  ["a missing key", '{"status":500}\n{"ms":5,"status":200}'],
])("asks what a request with %s for its time cost, and charges that", (_, content) => {
  expect(() => read(content)).toThrow(/ [12]: this request has no time.*lost=2s/);
  const log = read(content, { lostMs: 2000 });
  expect([[...log.latenciesMs], [...log.failed]]).toEqual([
    [2000, 5],
    [1, 0],
  ]);
});

it("does not charge for a success that took no time, or for a loss in the warm-up", () => {
  expect([...read("ms,status\n0,200\n5,200", { lostMs: 9 }).latenciesMs]).toEqual([0, 5]);
  expect([...read("ms,status\n,500\n5,200", { skip: 1 }).latenciesMs]).toEqual([5]);
});

const k6Exchange = (url, status, durationMs, blockedMs) =>
  [
    ["http_req_duration", durationMs],
    ["http_req_blocked", blockedMs],
  ].map(([metric, ms]) => k6Point(metric, ms, { url, name: url, status }));

it("adds to a k6 request its connecting and its redirects, though users interleave", () => {
  const log = read(
    jsonLines(
      ...k6Exchange("/old", "302", 1, 30),
      ...k6Exchange("/old", "302", 2, 0),
      ...k6Exchange("/new", "200", 11, 0),
      ...k6Exchange("/new", "500", 1, 0),
      ...k6Exchange("/old", "307", 100, 400),
      ...k6Exchange("/new", "200", 900, 100),
    ),
  );
  expect([[...log.latenciesMs], [...log.failed]]).toEqual([
    [42, 3, 1500],
    [0, 1, 0],
  ]);
  expect(log.warnings).toEqual([expect.stringMatching(/3 redirects count as part/)]);
});

it("says that oha leaves out what got no reply", () => {
  expect(read("DNS+dialup,request-duration,status\n0,1,200").warnings).toEqual([
    expect.stringMatching(/oha writes no row/),
  ]);
});

it.each([
  "ms,error\n42,0.03\n3,-1.2",
  "ms,error\n42,0\n3,2.5",
  jsonLines({ ms: 42, error: [0.1, 0.2] }, { ms: 3, error: [0, 1] }),
  jsonLines({ ms: 42, error: { x: 0.5 } }, { ms: 3, error: { x: 0.25 } }),
])("does not take a controller's error for a failure in %j", (content) => {
  const log = read(content);
  expect([...log.failed]).toEqual([0, 0]);
  expect(log.warnings[0]).toMatch(/holds measurements/);
});

it("warns of mixed URLs without quoting them", () => {
  const { warnings } = read(har(harEntry(1, 5, 200, "http://a/?key=secret"), harEntry(2, 5, 200)));
  expect(warnings).toEqual([expect.stringMatching(/mixes requests.*filter=/)]);
  expect(warnings[0]).not.toContain("secret");
});

it.each([
  ["starttime\tseconds\tctime\tdtime\tttime\twait\nThu Jan 1\t1600000000\t0\t2\t2\t2", true],
  ["ms\n1\n2\n2\n3\n5\n8\n13\n21", true],
  ["ms\n21\n13\n8\n5\n3\n2\n2\n1", true],
  ["ms\n1\n2\n2\n3\n5\n8\n21\n13", false],
  ["ms\n5\n5\n5\n5\n5\n5\n5\n5", false],
  ["ms\n1\n2\n3", false],
])("knows whether %j is sorted by latency", (content, sorted) => expect(read(content).sorted).toBe(sorted));

it.each([
  ["5\n6", /line 1: what unit is 5 in\? Add unit=/],
  ["elapsed,response_code\n0.5,200", /what unit/],
  ["200 0.1\n200 0.2", /which column.*no header.*column=/],
  ["latency_ms\n5\n-1", /line 3, column latency_ms: expected a latency of 0 or more, but found "-1"/],
  ["latency_ms,status\r\r\n5,200\r\r\nx,200\r\r\n", /line 3, column latency_ms/],
  ["ms,error\n5,0\n6,7", /line 3: is 7 in error the code of a failure, or a measurement/],
  ["sent_ns,received_ns\n1,2", /column=received_ns-sent_ns/],
  ["queue_ms,infer_ms\n1,2", /column=queue_ms\+infer_ms/],
  ["INFO loaded\nINFO step took 12 ms\nINFO the next step took 13 ms", /after=took/],
  [
    "Type,Name,Request Count,Failure Count,Median Response Time\nGET,/,9,0,5",
    /Locust's statistics: a summary.*request event/,
  ],
  ["Concurrency,Inferences/Second,p50 latency\n1,80,12000", /perf_analyzer's report.*--profile-export-file/],
  [
    "Requests      [total, rate]  5, 1\nLatencies     [min, mean, 50]  1ms, 2ms, 2ms",
    /vegeta's report.*encode/,
  ],
  ['{"latencies":{"mean":5,"50th":4},"requests":9}', /vegeta's report/],
  ["average delay: 0.012\n\tmin: 0.010s max: 0.020s", /ros2 topic/],
  ...["avg_latency_ms", "Median (ms)", "latencyP99Ms", "95% ms"].map((name) => [
    `step,${name}\n1,5\n2,6`,
    /by its name a summary/,
  ]),
  ["ctime\tdtime\tttime\n0\t2\t2\nTotal\t2\t2", /line 3: "Total" sums up/],
  ['{"name":"a","ms":5}\n{"name":"a","ms":6}\n{"name":"TOTAL","ms":11}', /line 3: "TOTAL" sums up/],
  ["step,ms\n1,5\nAverage,5", /line 3: "Average" sums up/],
  [Buffer.from("\ufeffms\n5\n6", "utf16le"), /UTF-16 text.*Save it as UTF-8/],
  [Buffer.from("ms\n5\n6", "utf16le"), /UTF-16 text/],
  [Buffer.from("durée_ms\n5", "latin1"), /another encoding.*Save it as UTF-8/],
  [Buffer.from("504b03041400", "hex"), /zip archive/],
  ["latency_ms\nslow\n5", /line 2.*"slow"/],
  ["latency_ms\n#DIV/0!\n5", /line 2.*#DIV/],
  ['{"latencies_ms":[5,6]}', /records=latencies_ms/],
  ["latency_s\n1600000000", /line 2.*a day at most/],
  ["ms,status\n5,1\n6,0", /line 2, column status.*ok=/],
  [JSON.stringify({ results: [HYPERFINE, HYPERFINE] }), /holds 2 runs.*run=2 \(ask\)/],
  ['{"request_throughput":1,"request_rate":Infinity}', /--save-detailed/],
  ["metric_name,metric_value\nvus,1", /no request with http_req_duration/],
])("refuses %j", (content, message) => expect(() => read(content)).toThrow(message));

it("subtracts nanosecond clocks exactly, as text and as JSON numbers", () => {
  const clocks = fc.tuple(fc.bigInt(10n ** 18n, 2n * 10n ** 18n), fc.bigInt(0n, 10n ** 10n));
  const inSeconds = (ns) => String(ns).replace(/\d{9}$/, ".$&");
  fc.assert(
    fc.property(clocks, ([start, waitNs]) => {
      const end = start + waitNs;
      for (const content of [
        `start_ns,end_ns\n${start},${end}`,
        `start_s;end_s\n${inSeconds(start)};${inSeconds(end)}`,
        `{"start_ns":${start},"end_ns":${end}}`,
      ])
        expect([...read(content, { column: "2-1" }).latenciesMs]).toEqual([Number(waitNs) / 1e6]);
    }),
    { numRuns: 25 },
  );
});

it("reads the number and unit after a text, and counts the lines passed over", () => {
  const log = read(
    "boot\n[1] Infer time: 42ms\n[2] \u001b[32minfer  time\u001b[0m=0.003 s, ok\nsaved\ninfer time 1500",
    { after: "infer time", unit: "ms" },
  );
  expect([...log.latenciesMs]).toEqual([42, 3, 1500]);
  expect(log.warnings[0]).toMatch(/2 of 5 lines lack "infer time"/);
});

it("pools the numbers of nested lists, and says so", () => {
  const log = read('{"tasks":[{"wait_ms":[42,3]},{"wait_ms":[1500,7]}]}', { records: "tasks.wait_ms" });
  expect([...log.latenciesMs]).toEqual([42, 3, 1500, 7]);
  expect(log.warnings[0]).toMatch(/2 lists at tasks.wait_ms are pooled/);
});

it.each([
  ["a,b\n5,3", { column: "b-a", unit: "ms" }, /line 2: the columns give -2 ms/],
  ["a,b\n1.6E+18,1.6E+18", { column: "b-a", unit: "ns" }, /all the digits of a clock/],
  ["p99,ms\n5,3", { column: "p99", unit: "ms" }, /by its name a summary/],
  ["ms\n5\n6", { skip: 2 }, /skip=2 leaves none/],
  [`ms\n${rows(String)}`, { skip: 2 }, /sorted by latency, so skip=/],
  ['{"a":[1,2]}', { records: "b" }, /nothing at records=b.*records=a/],
  ["took 1m30s", { after: "took" }, /line 1.*"1m30s"/],
  ["took 5ms", { after: "lasted" }, /no line holds "lasted"/],
])("refuses %j with %j", (content, settings, message) =>
  expect(() => read(content, settings)).toThrow(message),
);
