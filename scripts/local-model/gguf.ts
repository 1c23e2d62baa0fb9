import { closeSync, openSync, writeFileSync } from "node:fs";

/** A number is stored as a 32-bit count, and a list of numbers as 32-bit integers. */
export type Value = string | number | boolean | { float: number } | string[] | number[];

export interface Tensor {
  name: string;
  /** Slowest dimension first, as PyTorch has it. */
  shape: number[];
  type: keyof typeof TENSOR_TYPES;
  /** Called when the tensor's turn comes, so that only one is in memory. */
  read(): Buffer;
}

const VERSION = 3;
const ALIGNMENT = 32;
const TENSOR_TYPES = { F32: { id: 0, bytes: 4 }, BF16: { id: 30, bytes: 2 } };
const VALUE_TYPES = { count: 4, integer: 5, float: 6, boolean: 7, string: 8, list: 9 };

/** Writes a model in GGUF, the format that llama.cpp loads. */
export function writeGguf(path: string, metadata: Record<string, Value>, tensors: Tensor[]): void {
  const entries = Object.entries(metadata);
  const header = [Buffer.from("GGUF"), u32(VERSION), u64(tensors.length), u64(entries.length)];
  for (const [key, value] of entries) header.push(text(key), tagged(value));
  let offset = 0;
  for (const { name, shape, type } of tensors) {
    const { id, bytes } = TENSOR_TYPES[type];
    header.push(text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(id), u64(offset));
    offset += aligned(shape.reduce((product, size) => product * size, bytes));
  }

  const file = openSync(path, "w");
  const append = (bytes: Buffer): void => writeFileSync(file, Buffer.concat([bytes], aligned(bytes.length)));
  append(Buffer.concat(header));
  for (const tensor of tensors) append(tensor.read());
  closeSync(file);
}

function tagged(value: Value): Buffer {
  const as = (type: keyof typeof VALUE_TYPES, parts: Buffer[]): Buffer =>
    Buffer.concat([u32(VALUE_TYPES[type]), ...parts]);
  if (typeof value === "string") return as("string", [text(value)]);
  if (typeof value === "number") return as("count", [u32(value)]);
  if (typeof value === "boolean") return as("boolean", [Buffer.of(Number(value))]);
  if ("float" in value) return as("float", [Buffer.from(Float32Array.of(value.float).buffer)]);
  const items = value.map((item) => (typeof item === "string" ? text(item) : u32(item)));
  return as("list", [as(typeof value[0] === "string" ? "string" : "integer", [u64(items.length), ...items])]);
}

function aligned(length: number): number {
  return Math.ceil(length / ALIGNMENT) * ALIGNMENT;
}

function text(value: string): Buffer {
  return Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
}

function u32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function u64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}
