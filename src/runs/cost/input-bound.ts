import type { ModelRequest } from "../../models/model.js";
import type { Price } from "../../models/prices.js";

/** Room for what providers add: role markers, a default system prompt, and instructions about a schema. */
const FRAMING = { request: 256, message: 16, schema: 512 };
/** Claude counts a token for each patch of 28 pixels a side, which is the finest of the providers' grids. */
const PATCH_PIXELS = 28;
/** Covers the models that count tiles, a fixed amount, or a multiple of at most 1,536 patches. */
const IMAGE_ALLOWANCE = 4000;
/** For an image whose size cannot be read: OpenAI's 30,000 patches at 1.2 tokens each. */
const LARGEST_IMAGE = 36_000;

/** The most input tokens that a request can be billed for. No token is shorter than a byte. */
export async function mostInputTokens({ messages, schema }: ModelRequest, { imageTokens }: Price): Promise<number> {
  let tokens = FRAMING.request + (schema ? FRAMING.schema + Buffer.byteLength(JSON.stringify(schema)) : 0);
  for (const { content, images = [] } of messages) {
    tokens += FRAMING.message + Buffer.byteLength(content);
    for (const { bytes } of images) tokens += imageTokens ?? IMAGE_ALLOWANCE + (await patchesOf(bytes));
  }
  return tokens;
}

async function patchesOf(bytes: Buffer): Promise<number> {
  const { default: sharp } = await import("sharp");
  return sharp(bytes)
    .metadata()
    .then(
      ({ width, height }) => Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS),
      () => LARGEST_IMAGE,
    );
}
