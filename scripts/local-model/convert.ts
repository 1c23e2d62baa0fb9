import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { type Tensor, type Value, writeGguf } from "./gguf.ts";

export const SOURCE_FILES = ["config.json", "tokenizer.json", "model.safetensors"];

type Config = Record<
  | "hidden_size"
  | "intermediate_size"
  | "max_position_embeddings"
  | "num_attention_heads"
  | "num_hidden_layers"
  | "num_key_value_heads"
  | "rms_norm_eps"
  | "rope_theta"
  | "bos_token_id"
  | "eos_token_id",
  number
>;

interface Tokenizer {
  model: { vocab: Record<string, number>; merges: string[] };
  added_tokens: { id: number }[];
}

type Index = Record<string, { dtype?: string; shape: number[]; data_offsets: [number, number] }>;

const TOKEN_TYPES = { normal: 1, control: 3 };

const RENAMED: [from: string, to: string][] = [
  ["model.embed_tokens", "token_embd"],
  ["model.norm", "output_norm"],
  ["model.layers", "blk"],
  ["input_layernorm", "attn_norm"],
  ["post_attention_layernorm", "ffn_norm"],
  ["self_attn.o_proj", "attn_output"],
  ["self_attn.", "attn_"],
  ["mlp.", "ffn_"],
  ["_proj", ""],
];

/** Turns a SmolLM2 download into GGUF. llama.cpp's packages leave out its own converter, which needs PyTorch. */
export function convert(folder: string, target: string): void {
  const config: Config = JSON.parse(readFileSync(join(folder, "config.json"), "utf8"));
  const tokenizer: Tokenizer = JSON.parse(readFileSync(join(folder, "tokenizer.json"), "utf8"));
  const weights = openSync(join(folder, "model.safetensors"), "r");
  writeGguf(target, describe(config, tokenizer), tensorsIn(weights, config));
  closeSync(weights);
}

function describe(config: Config, { model, added_tokens }: Tokenizer): Record<string, Value> {
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const special = new Set(added_tokens.map(({ id }) => id));
  return {
    "general.architecture": "llama",
    "llama.block_count": config.num_hidden_layers,
    "llama.context_length": config.max_position_embeddings,
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.attention.head_count": config.num_attention_heads,
    "llama.attention.head_count_kv": config.num_key_value_heads,
    "llama.attention.layer_norm_rms_epsilon": { float: config.rms_norm_eps },
    "llama.rope.freq_base": { float: config.rope_theta },
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": tokens.map((_, id) => TOKEN_TYPES[special.has(id) ? "control" : "normal"]),
    "tokenizer.ggml.merges": model.merges,
    "tokenizer.ggml.bos_token_id": config.bos_token_id,
    "tokenizer.ggml.eos_token_id": config.eos_token_id,
    "tokenizer.ggml.add_bos_token": false,
  };
}

function tensorsIn(weights: number, config: Config): Tensor[] {
  const slice = (start: number, end: number): Buffer => {
    const bytes = Buffer.alloc(end - start);
    if (readSync(weights, bytes, { position: start }) < bytes.length)
      throw new Error("model.safetensors is cut short. Delete it, and try again.");
    return bytes;
  };
  const dataStart = 8 + Number(slice(0, 8).readBigUInt64LE());
  const { __metadata__, ...index }: Index = JSON.parse(slice(8, dataStart).toString());
  const headSize = config.hidden_size / config.num_attention_heads;

  return Object.entries(index).map(([source, { dtype, shape, data_offsets }]) => {
    if (dtype !== "BF16") throw new Error(`${source} is ${dtype}, and only BF16 weights can be converted.`);
    const name = RENAMED.reduce((name, [from, to]) => name.replace(from, to), source);
    const raw = (): Buffer => slice(dataStart + data_offsets[0], dataStart + data_offsets[1]);
    if (shape.length === 1) return { name, shape, type: "F32", read: () => widened(raw()) };
    const isRotated = /attn_[qk]\./.test(name);
    const read = isRotated ? () => interleaved(raw(), config.hidden_size * 2, headSize) : raw;
    return { name, shape, type: "BF16", read };
  });
}

/** A BF16 number is the upper half of an F32. */
function widened(bytes: Buffer): Buffer {
  const wide = Buffer.alloc(bytes.length * 2);
  for (let at = 0; at < bytes.length; at += 2) bytes.copy(wide, at * 2 + 2, at, at + 2);
  return wide;
}

/** Position encoding turns pairs of rows. Transformers keeps a pair half a head apart, llama.cpp side by side. */
function interleaved(bytes: Buffer, rowBytes: number, headSize: number): Buffer {
  const rows = Array.from({ length: bytes.length / rowBytes }, (_, row) => {
    const inHead = row % headSize;
    const from = row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headSize / 2);
    return bytes.subarray(from * rowBytes, (from + 1) * rowBytes);
  });
  return Buffer.concat(rows);
}
