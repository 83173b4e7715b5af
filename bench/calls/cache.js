// The providers' documented rules for prompt caches, at four characters a token.
import { createHash } from "node:crypto";

const READ = 0.1;
const ANTHROPIC_WRITE = 1.25;
const OPENAI_STEP_TOKENS = 128;

export class PromptCache {
  /** When each prefix expires. */
  #held = new Map();

  constructor({ minimumTokens, lifetimeMs }) {
    Object.assign(this, { minimumTokens, lifetimeMs });
  }

  /** What a call is billed, in uncached tokens. Its prefixes serve other calls only after `end`. */
  begin({ model, messages, response_format, output_config }, isAnthropic) {
    const blocks = messages.flatMap(({ content }) => (typeof content === "string" ? { text: content } : content));
    // A schema is part of the prompt, and comes first.
    const opening = JSON.stringify(response_format ?? output_config ?? "");
    const text = opening + blocks.map((block) => block.text).join("");
    const marked = blocks.slice(0, blocks.findLastIndex((block) => block.cache_control) + 1);
    // Anthropic caches up to a mark, and OpenAI at every step.
    const step = 4 * OPENAI_STEP_TOKENS;
    const cuts = isAnthropic
      ? [marked.reduce((sum, block) => sum + block.text.length, marked.length && opening.length)]
      : Array.from({ length: text.length / step }, (_, index) => (index + 1) * step);
    const hash = createHash("sha1").update(model);
    const prefixes = cuts
      .map((cut, index) => ({
        tokens: cut / 4,
        key: hash
          .update(text.slice(cuts[index - 1] ?? 0, cut))
          .copy()
          .digest("hex"),
      }))
      .filter(({ tokens }) => tokens >= this.minimumTokens);
    const now = performance.now();
    const read = prefixes.findLast(({ key }) => this.#held.get(key) > now)?.tokens ?? 0;
    const written = isAnthropic && !read ? (prefixes[0]?.tokens ?? 0) : 0;
    const tokens = text.length / 4;
    return {
      tokens,
      billed: tokens - read - written + READ * read + ANTHROPIC_WRITE * written,
      end: () => {
        for (const { key } of prefixes) this.#held.set(key, now + this.lifetimeMs);
      },
    };
  }
}
