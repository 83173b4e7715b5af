/** The autocovariance at every lag, averaged over chains of equal length, by the fast Fourier transform. */
export function autocovariance(centredChains: Float64Array[]): Float64Array {
  const length = centredChains[0]!.length;
  const size = 2 ** Math.ceil(Math.log2(2 * length));
  const power = new Float64Array(size);
  const [real, imaginary] = [power.slice(), power.slice()];
  // Chains go in two at a time: their cross terms end up in the imaginary part, which is dropped.
  for (let chain = 0; chain < centredChains.length; chain += 2) {
    real.fill(0).set(centredChains[chain]!);
    imaginary.fill(0).set(centredChains[chain + 1] ?? []);
    transform(real, imaginary);
    for (let i = 0; i < size; i++) power[i]! += real[i]! * real[i]! + imaginary[i]! * imaginary[i]!;
  }
  transform(power, imaginary.fill(0));
  return power.subarray(0, length).map((value) => value / (size * length * centredChains.length));
}

function transform(real: Float64Array, imaginary: Float64Array): void {
  const size = real.length;
  const shift = Math.clz32(size) + 1;
  for (let i = 1, reversed = 0; i < size; i++) {
    reversed ^= size - (1 << (Math.clz32(i & -i) - shift));
    if (i < reversed) {
      swap(real, i, reversed);
      swap(imaginary, i, reversed);
    }
  }
  for (let half = 1; half < size; half *= 2) {
    const [stepCosine, stepSine] = [Math.cos(Math.PI / half), Math.sin(Math.PI / half)];
    for (let offset = 0, cosine = 1, sine = 0; offset < half; offset++) {
      for (let low = offset; low < size; low += 2 * half) {
        const high = low + half;
        const turnedReal = cosine * real[high]! - sine * imaginary[high]!;
        const turnedImaginary = sine * real[high]! + cosine * imaginary[high]!;
        real[high] = real[low]! - turnedReal;
        imaginary[high] = imaginary[low]! - turnedImaginary;
        real[low]! += turnedReal;
        imaginary[low]! += turnedImaginary;
      }
      const nextCosine = cosine * stepCosine - sine * stepSine;
      sine = sine * stepCosine + cosine * stepSine;
      cosine = nextCosine;
    }
  }
}

function swap(values: Float64Array, first: number, second: number): void {
  const held = values[first]!;
  values[first] = values[second]!;
  values[second] = held;
}
