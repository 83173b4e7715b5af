import type { LlamaContextSequence, LlamaModel } from "node-llama-cpp";

const POOL_TOKENS = 24_576;
const SIZE_STEP = 1024;

/** Keeps one context per kind of prompt, so that tutor, student and judge each reuse the prefix they last read. */
export class ContextPool {
  /** Least recently used first. */
  private readonly sequences = new Map<string, LlamaContextSequence>();

  constructor(
    private readonly model: LlamaModel,
    private readonly threads: number,
  ) {}

  async take(kind: string, tokens: number): Promise<LlamaContextSequence> {
    let sequence = this.sequences.get(kind);
    this.sequences.delete(kind);
    if (!sequence || sequence.contextSize < tokens) {
      await sequence?.context.dispose();
      // Room for the conversation to grow without losing its cache.
      const contextSize = Math.min(this.model.trainContextSize, (Math.ceil(tokens / SIZE_STEP) + 1) * SIZE_STEP);
      await this.evictDownTo(POOL_TOKENS - contextSize);
      const context = await this.model.createContext({ contextSize, threads: this.threads });
      sequence = context.getSequence();
    }
    this.sequences.set(kind, sequence);
    return sequence;
  }

  private async evictDownTo(tokens: number): Promise<void> {
    let held = [...this.sequences.values()].reduce((sum, { contextSize }) => sum + contextSize, 0);
    for (const [kind, sequence] of this.sequences) {
      if (held <= tokens) return;
      held -= sequence.contextSize;
      this.sequences.delete(kind);
      await sequence.context.dispose();
    }
  }
}
