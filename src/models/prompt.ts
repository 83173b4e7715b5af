import type { ImageBytes } from "./images.js";
import type { Message, ModelRequest } from "./model.js";

export type TextBlock = { type: "text"; text: string; cache_control?: { type: "ephemeral" } };

/** The request for a model that takes no schema. The schema goes last, so that cached prefixes still match. */
export function withSchemaInPrompt({ schema, ...request }: ModelRequest): ModelRequest {
  if (!schema) return request;
  const order = `Reply with one JSON value that meets this JSON Schema, and nothing else:\n${JSON.stringify(schema)}`;
  const last = request.messages.at(-1);
  const messages: Message<ImageBytes>[] =
    last?.role === "user"
      ? [...request.messages.slice(0, -1), { ...last, content: `${last.content}\n\n${order}` }]
      : [...request.messages, { role: "user", content: order }];
  return { ...request, messages };
}

/** Each message's text in blocks, with Anthropic's cache mark on the one that ends the shared prefix. */
export function markCachePrefix({ messages, cachePrefix = 0 }: ModelRequest): TextBlock[][] {
  let remaining = cachePrefix;
  return messages.map(({ content }): TextBlock[] => {
    const cut = remaining;
    remaining -= content.length;
    const [shared, rest] = [content.slice(0, Math.max(0, cut)), content.slice(cut)];
    // Anthropic refuses a block of white space alone.
    if (remaining > 0 || !shared.trim()) return content ? [{ type: "text", text: content }] : [];
    const marked = (text: string): TextBlock => ({ type: "text", text, cache_control: { type: "ephemeral" } });
    return rest.trim() ? [marked(shared), { type: "text", text: rest }] : [marked(content)];
  });
}
