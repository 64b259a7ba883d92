// NumPy's arrays, which cross between processes as their bytes.
import { InputError } from "./input-error.js";

type Numbers = ArrayLike<number | bigint>;

const VIEWS: Readonly<Record<string, new (buffer: ArrayBuffer) => Numbers>> = {
  b1: Uint8Array,
  u1: Uint8Array,
  i1: Int8Array,
  u2: Uint16Array,
  i2: Int16Array,
  u4: Uint32Array,
  i4: Int32Array,
  u8: BigUint64Array,
  i8: BigInt64Array,
  f4: Float32Array,
  f8: Float64Array,
};

export class NdArray {
  constructor(
    /** As NumPy writes it, such as `<f4`. */
    readonly dtype: string,
    readonly shape: readonly number[],
    /** In C order. */
    readonly bytes: Uint8Array,
  ) {}

  /** As nested lists. */
  toList(): unknown {
    const { dtype, shape, bytes } = this;
    const View = dtype[0] === ">" ? undefined : VIEWS[dtype.slice(1)];
    const size = shape.reduce((product, length) => product * length, 1);
    if (!View || bytes.length !== size * Number(dtype.slice(2)))
      throw new InputError(
        `An array of ${dtype} with the shape [${shape}] cannot be read. Send float32, float64 or integers.`,
      );
    // A copy, since a view must start at a multiple of its numbers' size.
    const numbers = new View(new Uint8Array(bytes).buffer);
    const read = dtype.endsWith("b1") ? Boolean : Number;
    let next = 0;
    const nest = (depth: number): unknown => {
      if (depth === shape.length) return read(numbers[next++]);
      const list = new Array<unknown>(shape[depth]);
      for (let at = 0; at < list.length; at++) list[at] = nest(depth + 1);
      return list;
    };
    return nest(0);
  }
}

/** The same lists and records, with each array in them changed. */
export function mapArrays(value: unknown, change: (array: NdArray) => unknown): unknown {
  if (value instanceof NdArray) return change(value);
  if (Array.isArray(value)) return value.map((item) => mapArrays(item, change));
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype)
    return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapArrays(item, change)]));
}

export function withLists(value: unknown): unknown {
  return mapArrays(value, (array) => array.toList());
}

function shapeOf(value: unknown): number[] | undefined {
  if (typeof value === "number") return [];
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const inner = shapeOf(value[0]);
  const isLikeFirst = (item: unknown): boolean =>
    inner?.length === 0 ? typeof item === "number" : String(shapeOf(item)) === String(inner);
  return inner && value.every(isLikeFirst) ? [value.length, ...inner] : undefined;
}

/** A typed array in its own type, or a number or nested lists of them as float64. Anything else gives undefined. */
export function arrayOfNumbers(value: unknown): NdArray | undefined {
  const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
    new Uint8Array(buffer, byteOffset, byteLength);
  const [type, View] = Object.entries(VIEWS).findLast(([, View]) => value instanceof View) ?? [];
  if (View) return new NdArray(`<${type}`, [(value as Numbers).length], bytesOf(value as ArrayBufferView));
  const shape = shapeOf(value);
  return (
    shape && new NdArray("<f8", shape, bytesOf(Float64Array.from([value].flat(shape.length) as number[])))
  );
}
