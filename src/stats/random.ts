/** A seeded xoshiro128** generator (Blackman and Vigna, 2021). Each `stream` of one seed is independent. */
export class Random {
  private readonly state = new Int32Array(4);

  constructor(seed: number, stream: number = 0) {
    let counter = mix(mix(seed | 0) ^ Math.floor(seed / 2 ** 32)) ^ mix(stream + 0x632be5ab);
    for (let word = 0; word < 4; word++) {
      counter = (counter + 0x9e3779b9) | 0;
      this.state[word] = mix(counter);
    }
  }

  /** 32 random bits, as an unsigned integer. */
  bits(): number {
    const state = this.state;
    const second = state[1]!;
    const scaled = Math.imul(second, 5);
    const third = state[2]! ^ state[0]!;
    const fourth = state[3]! ^ second;
    state[0]! ^= fourth;
    state[1] = second ^ third;
    state[2] = third ^ (second << 9);
    state[3] = (fourth << 11) | (fourth >>> 21);
    return Math.imul((scaled << 7) | (scaled >>> 25), 9) >>> 0;
  }

  /** Uniform on the open interval (0, 1). */
  uniform(): number {
    return (this.bits() + 0.5) / 2 ** 32;
  }

  /** An integer from 0 to `count - 1`. */
  below(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** A standard normal draw. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }
}

/** Scrambles 32 bits. Applied to a counter that steps by 0x9e3779b9, it is the SplitMix32 generator. */
export function mix(word: number): number {
  const first = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  const second = Math.imul(first ^ (first >>> 15), 0x735a2d97);
  return second ^ (second >>> 15);
}
