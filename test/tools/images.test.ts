import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { toolOf } from "../../src/extensions/mcp/tools.ts";
import { readFile } from "../../src/tools/read-file.ts";
import { writeFiles } from "../support/files.ts";
import { echo, innerLoop } from "../support/inner-loop.ts";
import { call, inOrder } from "../support/script.ts";

/** The header of a PNG file, which is all that is read of it here. */
function png(width, height, padding = 0) {
  const header = Buffer.from("89504e470d0a1a0a0000000d4948445200000000000000000806000000", "hex");
  header.writeUInt32BE(width, 16);
  header.writeUInt32BE(height, 20);
  return Buffer.concat([header, Buffer.alloc(8 + padding, 7)]);
}

const SHOT = png(640, 480, 300);
const BASE64 = SHOT.toString("base64");
const LOOK = call("read_file", { path: "shot.jpg" });
const countIn = ({ body }) => JSON.stringify(body).split(BASE64).length - 1;

async function looking(answers, { model, image = SHOT, script = inOrder(answers), tools = [] } = {}) {
  const provider = model?.split("/")[0];
  const loop = await innerLoop({
    script,
    provider,
    settings: model && { model },
    tools: [readFile, ...tools],
  });
  writeFiles(loop.workspace, { "shot.jpg": image });
  await loop.converse();
  return loop;
}

test.for([
  ["vllm/qwen3-vl", `{"type":"image_url","image_url":{"url":"data:image/png;base64,${BASE64}"}}`],
  [
    "mistral/mistral-large-latest",
    `{"type":"image_url","image_url":{"url":"data:image/png;base64,${BASE64}"}}`,
  ],
  ["openai/gpt-5", `{"type":"input_image","image_url":"data:image/png;base64,${BASE64}"}`],
  [
    "anthropic/claude-sonnet-5",
    `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"${BASE64}"}}`,
  ],
])(
  "%s is sent an image under its true type, and the journal and the fold hold none of it",
  async ([model, part]) => {
    const loop = await looking([{ calls: [...LOOK.calls, ...echo("a").calls] }], { model });
    expect(JSON.stringify(loop.server.requests[1].body)).toContain(part);
    expect(loop.server.requests[1].text).toContain("shot.jpg is a PNG image of 640 × 480 pixels");
    expect(JSON.stringify([loop.all("tool.finished"), loop.recorder.state])).not.toContain(
      BASE64.slice(0, 40),
    );
    expect(readdirSync(dirname(loop.outputs.pathOf("1")))).toContainEqual(expect.stringMatching(/\.png$/));
  },
);

test("a model that is known to take no images gets a note", async () => {
  const [, request] = (await looking([LOOK], { model: "deepseek/deepseek-flash" })).server.requests;
  expect([countIn(request), request.last]).toEqual([0, expect.stringContaining("You cannot see the image")]);
});

test.for([
  [400, "This model does not support image input"],
  [404, "No endpoints found that support image input"],
  [400, "Invalid content"],
  [500, "Cannot read the message"],
])("a server that answers an image with %i (%s) gets notes from then on", async ([status, message]) => {
  const next = inOrder([LOOK, LOOK]);
  const script = (request) => (countIn(request) > 0 ? { status, body: { error: { message } } } : next());
  const { text } = (await looking([], { script })).server.requests.at(-1);
  expect(text.match(/You cannot see the image/g)).toHaveLength(2);
});

test.for([
  ["bytes", png(100, 100, 4e6)],
  ["pixels", png(1280, 9000)],
])("an image of too many %s is a failure that says what to do", async ([, image]) => {
  const loop = await looking([LOOK], { image });
  expect(loop.server.requests[1].last).toMatch(/^Failure: .*not shown.*Make a smaller one/);
});

test("no request holds more than twenty images", async () => {
  const counts = (await looking(Array(22).fill(LOOK))).server.requests.map(countIn);
  expect([Math.max(...counts), counts.at(-1)]).toEqual([20, 2]);
});

test("an MCP tool's images reach the model, up to three a result", async () => {
  const content = Array(4).fill({ type: "image", mimeType: "image/png", data: BASE64 });
  const listed = { name: "shoot", description: "", parameters: { type: "object" }, readOnly: true };
  const tool = toolOf("browser", listed, async () => ({ content }), new Set());
  const [, request] = (await looking([call(tool.name, {})], { tools: [tool] })).server.requests;
  expect([countIn(request), request.text]).toEqual([3, expect.stringContaining("a result may hold 3")]);
});
