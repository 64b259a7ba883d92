import type { Command } from "../command.js";
import { type ScheduleOptions, type ScheduleResult, schedule, scheduleOptions } from "./schedule.js";
import { scheduleView } from "./view.js";

const SETTINGS = `A log's settings follow its name, as in latency:run.csv,unit=ms,scale=0.5:
  column=NAME   the column of latencies, by name or by number from 1, or END-START, or A+B
  records=PATH  the records or numbers inside JSON, as in data.spans
  after=TEXT    what each latency follows, in lines of text
  skip=N        leave out the first N requests, as warm-up
  lost=2s       what a request with no time costs
  unit=UNIT     s, ms, us or ns
  status=NAME   the column that marks failed requests, or none
  ok=A|B        the statuses that are successes
  filter=TEXT   keep the requests whose URL or label holds this text, or * for all
  above=3ms     keep the rows that took at least this long
  run=N         which of several hyperfine or vLLM runs
  order=RULE    replay or resample
  slow=1        the slow version, on which a verdict of "enough" is checked
What if (on fixed: too):
  scale=0.5     every request took half as long
  cap=30ms      no request took longer
  timeout=30ms  slower requests failed
  pad=30ms      faster answers were held back until then
  inflight=N    N requests were pending at once, and came back in order
  overtake=1    they came back in any order, as from independent replicas
Logs of hey, oha, ab, k6, JMeter, vegeta, hyperfine and vLLM, and HAR files, need no settings.`;

export const command: Command<ScheduleOptions, ScheduleResult> = {
  options: scheduleOptions,
  context: [],
  note: SETTINGS,
  examples: [
    "tickgap schedule bursty:10%,run=3",
    "tickgap schedule fixed:60ms,inflight=2 --tick 50Hz",
    "tickgap schedule fixed:200ms --tick 20Hz --client execute=8",
  ],
  run: schedule,
  view: scheduleView,
};
