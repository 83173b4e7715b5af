import { CallError } from "./errors.js";

/** An image as a model receives it. */
export type ImageBytes = { mediaType: string; bytes: Buffer };

/** The largest image that a model takes. Providers count `bytes` after Base64 encoding. */
export type ImageLimits = { bytes?: number; side?: number };

const JPEG_QUALITY = 90;
const SMALLEST_SIDE = 64;

/**
 * The image itself if it is within the limits, else an upright JPEG copy at about the largest size that is.
 * Throws a `CallError` if it has to be decoded and cannot be, or if no legible copy fits.
 */
export async function fitImage(image: ImageBytes, { bytes: limit = Infinity, side }: ImageLimits): Promise<ImageBytes> {
  const mostBytes = Math.floor(limit / 4) * 3;
  if (image.bytes.length <= mostBytes && side === undefined) return image;
  const { default: sharp } = await import("sharp");
  const refuse = (error: Error): never => {
    throw new CallError("rejected", `the image cannot be scaled (${error.message})`);
  };
  const { width, height } = await sharp(image.bytes).metadata().catch(refuse);
  const longest = Math.max(width, height);
  let size = Math.min(longest, side ?? longest);
  if (image.bytes.length <= mostBytes && size === longest) return image;
  do {
    const bytes = await sharp(image.bytes)
      .autoOrient()
      .resize(size, size, { fit: "inside" })
      // JPEG has no transparency, and dark ink would vanish on the default black.
      .flatten({ background: "white" })
      .jpeg({ quality: JPEG_QUALITY })
      .toBuffer()
      .catch(refuse);
    if (bytes.length <= mostBytes) return { mediaType: "image/jpeg", bytes };
    size = Math.floor(size * 0.95 * Math.sqrt(mostBytes / bytes.length));
  } while (size >= SMALLEST_SIDE);
  return refuse(new Error(`no legible copy fits in ${limit} bytes`));
}
