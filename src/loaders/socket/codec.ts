// msgpack with NumPy's arrays, as openpi and vla-evaluation-harness write them.
import { Packr } from "msgpackr/pack";
import { Unpackr } from "msgpackr/unpack";
import { arrayOfNumbers, NdArray } from "../../io/nd-array.js";

// Maps, since openpi's keys are bytes, which no object can have.
const OPTIONS = { useRecords: false, mapsAsObjects: false } as const;
const packer = new Packr({ ...OPTIONS, encodeUndefinedAsNil: true });
const unpacker = new Unpackr({ ...OPTIONS, int64AsType: "number" });

/** An array's own keys are bytes for openpi, and text for the harness. Lists of numbers go as arrays too. */
export function pack(message: unknown, arrayKeys: "bytes" | "text"): Uint8Array {
  const keyOf = (name: string): unknown => (arrayKeys === "bytes" ? Buffer.from(name) : name);
  const packable = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    const array = value instanceof NdArray ? value : arrayOfNumbers(value);
    if (array) {
      const { bytes, dtype, shape } = array;
      const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
      const fields = { __ndarray__: true, data, dtype, shape };
      return new Map(Object.entries(fields).map(([name, field]) => [keyOf(name), field]));
    }
    if (Array.isArray(value)) return value.map(packable);
    return new Map(Object.entries(value).map(([key, item]) => [key, packable(item)]));
  };
  return packer.pack(packable(message));
}

function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!(value instanceof Map)) return value;
  const fields = Object.fromEntries([...value].map(([key, item]) => [String(key), plain(item)]));
  const { __ndarray__: isArray, __npgeneric__: isScalar, data, dtype, shape } = fields;
  if (isArray && data instanceof Uint8Array && typeof dtype === "string" && Array.isArray(shape))
    return new NdArray(dtype, shape, data);
  return isScalar ? data : fields;
}

export function unpack(bytes: Uint8Array): unknown {
  return plain(unpacker.unpack(bytes));
}
