import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { execa } from "execa";
import { UsageError } from "../../src/util/errors.ts";
import { convert, SOURCE_FILES } from "./convert.ts";

// Models this small lose too much at four bits.
const QUANTIZATION = "Q8_0";
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "untildone", "models");

/** The path of the model as GGUF. It is downloaded and converted the first time. */
export async function fetchModel(name: string): Promise<string> {
  const model = join(CACHE, `${name}-${QUANTIZATION}.gguf`);
  if (existsSync(model)) return model;

  const work = join(CACHE, name);
  mkdirSync(work, { recursive: true });
  const hub = process.env.HF_ENDPOINT || "https://huggingface.co";
  for (const file of SOURCE_FILES)
    await download(`${hub}/HuggingFaceTB/${name}/resolve/main/${file}`, join(work, file));

  console.error(`Converting to ${model}`);
  const [whole, quantized] = [join(work, "whole.gguf"), join(work, "quantized.gguf")];
  convert(work, whole);
  await execa("llama-quantize", [whole, quantized, QUANTIZATION]);
  renameSync(quantized, model);
  rmSync(work, { recursive: true });
  return model;
}

async function download(url: string, path: string): Promise<void> {
  if (existsSync(path)) return;
  console.error(`Downloading ${url}`);
  const { ok, status, body } = await fetch(url);
  if (!ok || !body)
    throw new UsageError(`${url} answered ${status}. Try another --size, or give --gguf FILE.`);
  await pipeline(body, createWriteStream(`${path}.part`));
  renameSync(`${path}.part`, path);
}
