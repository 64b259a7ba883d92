import { userError } from "./error.js";

// A thread in an endless loop can report nothing. So it notes each call of users' code in memory that its pool reads.

const CALLEES = ["", "the file", "the scene", "the policy"] as const;
export const [LOADING, SCENE, POLICY] = [1, 2, 3];

const [CALLS, CALLEE, PLACE_LENGTH] = [0, 1, 2];
const HEADER_BYTES = 12;
const PLACE_BYTES = 1024;

/** One job's notes. */
export class Watch {
  readonly startedAtMs = Date.now();
  private readonly header: Int32Array;
  private readonly text: Buffer;

  constructor(readonly memory = new SharedArrayBuffer(HEADER_BYTES + PLACE_BYTES)) {
    this.header = new Int32Array(memory, 0, HEADER_BYTES / 4);
    this.text = Buffer.from(memory, HEADER_BYTES);
  }

  /** Changes with every call. */
  get calls(): number {
    return this.header[CALLS];
  }

  /** Whose call is open, or 0. */
  get callee(): number {
    return this.header[CALLEE];
  }

  get calleeName(): string {
    return CALLEES[this.callee];
  }

  /** Where the job is, as a message would begin: an arm and a seed, or a file. */
  get place(): string {
    return this.text.toString("utf8", 0, this.header[PLACE_LENGTH]);
  }

  set place(place: string) {
    this.header[PLACE_LENGTH] = this.text.write(place);
  }

  /** Makes a call of users' code. If it gives a promise, the call is open until that settles. */
  call<Value>(callee: number, work: () => Value): Value {
    const { header } = this;
    header[CALLS]++;
    header[CALLEE] = callee;
    let value: Value;
    try {
      value = work();
    } catch (error) {
      return this.fail(error);
    }
    return value instanceof Promise ? (value.then(this.leave, this.fail) as Value) : this.leave(value);
  }

  private readonly leave = <Value>(value: Value): Value => {
    this.header[CALLEE] = 0;
    return value;
  };

  private readonly fail = (error: unknown): never => {
    throw this.leave(userError(error));
  };
}

/** The notes of the job that this thread is doing. Outside a pool nobody reads them. */
export let watch = new Watch();

export function watchJob(memory: SharedArrayBuffer): void {
  watch = new Watch(memory);
}
