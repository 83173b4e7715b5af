import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Fields, StoredItem } from "../definition/run.js";
import { fitImage, type ImageBytes, type ImageLimits } from "../models/images.js";
import type { Image, Message } from "../models/model.js";
import { groupBy } from "../support/collections.js";
import { InputError, type Place } from "../support/errors.js";
import { readBytes } from "../support/text-file.js";
import { replaceFile } from "../support/write-whole.js";
import { runFile } from "./files.js";

/** How each format that providers accept begins. */
const SIGNATURES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };
const FILE_NAME = /^([0-9a-f]{64})\.(png|jpeg|gif|webp)$/;

/** Reads the bytes of one or more images again, so that none has to stay in memory. */
export type ImageSource = { path: string; read(): Iterable<Uint8Array> | AsyncIterable<Uint8Array> };

const sources = new WeakMap<Image, ImageSource>();

/** Names an image by its content, and remembers where a run can copy it from. Throws an `InputError` if it is none. */
export function imageOf(bytes: Uint8Array, source: ImageSource, place?: Place): Image {
  const start = Buffer.from(bytes.subarray(0, 12)).toString("latin1");
  const format = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
  if (!format) throw new InputError("not a PNG, JPEG, GIF or WebP image; save it as one of these", place);
  const image = { file: `${hash("sha256", bytes)}.${format}` };
  sources.set(image, source);
  return image;
}

/**
 * An image file of up to 128 MiB, to keep anywhere in an item and to list in a message's `images`. The run stores a
 * copy. Throws an `InputError` if the file is absent, or is not a PNG, JPEG, GIF or WebP image.
 *
 * @example loadItems: async () => [{ id: "slope", graph: await readImage("slope.png") }]
 */
export async function readImage(path: string): Promise<Image> {
  async function* read(): AsyncGenerator<Uint8Array> {
    yield await readBytes(path, "image");
  }
  return imageOf(await readBytes(path, "image"), { path, read }, { path });
}

/** A run's images, each stored once under its hash. */
export class ImageStore {
  private readonly path: string;

  constructor(runFolder: string) {
    this.path = runFile(runFolder, "images");
  }

  /** Copies in those of the items' newly read images that the folder lacks. */
  async add(items: readonly StoredItem[]): Promise<void> {
    const lacking = [...imagesIn(items).keys()].filter(
      (image) => sources.has(image) && !existsSync(join(this.path, image.file)),
    );
    for (const images of groupBy(lacking, (image) => sources.get(image)).values()) {
      const source = sources.get(images[0] as Image) as ImageSource;
      const files = new Map(images.map(({ file }) => [file.split(".")[0], file]));
      for await (const bytes of source.read()) {
        const digest = hash("sha256", bytes);
        const file = files.get(digest);
        if (file) replaceFile(join(this.path, file), bytes);
        if (files.delete(digest) && files.size === 0) break;
      }
      if (files.size > 0) throw new InputError("changed while it was being read; run again", { path: source.path });
    }
  }

  /** The messages with their images loaded and fitted to a model's limits, and how many had to be scaled. */
  async attach(messages: Message[], limits: ImageLimits): Promise<{ messages: Message<ImageBytes>[]; scaled: number }> {
    let scaled = 0;
    const load = async (image: Image): Promise<ImageBytes> => {
      const original = await this.read(image);
      const fitted = await fitImage(original, limits);
      if (fitted !== original) scaled++;
      return fitted;
    };
    const loaded: Message<ImageBytes>[] = [];
    for (const { images, ...text } of messages) {
      loaded.push(images ? { ...text, images: await Promise.all(images.map(load)) } : text);
    }
    return { messages: loaded, scaled };
  }

  /** Throws an `InputError` if the image is lost or altered. */
  async read({ file }: Image): Promise<ImageBytes> {
    // The name comes from items.jsonl, and must not lead out of the folder.
    const [, digest, format] = FILE_NAME.exec(file) ?? [];
    if (!digest) throw new InputError(`${JSON.stringify(file)} is not a stored image; read images with readImage`);
    const path = join(this.path, file);
    const bytes = await readBytes(path, "image");
    if (hash("sha256", bytes) !== digest) {
      throw new InputError("the image has been altered; delete it and run again with `data`", { path });
    }
    return { mediaType: `image/${format}`, bytes };
  }
}

/** The images in some items, each with the id of an item that has it. A value that items share is searched once. */
export function imagesIn(items: readonly StoredItem[]): Map<Image, string> {
  const found = new Map<Image, string>();
  const searched = new Set<unknown>();
  const search = (value: unknown, id: string): void => {
    if (typeof value !== "object" || value === null) return;
    const { file } = value as Partial<Image>;
    if (typeof file === "string" && FILE_NAME.test(file)) found.set(value as Image, id);
    else for (const part of Object.values(value)) if (typeof part === "object" && !searched.has(part)) search(part, id);
  };
  for (const { id, item, shared = [] } of items) {
    search(item, id);
    for (const name of shared) searched.add((item as Fields)[name]);
  }
  return found;
}
