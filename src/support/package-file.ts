import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { InputError } from "./errors.js";
import { whereLooked } from "./not-found.js";

/** The path of a file that ships with the package, such as `data/starter/moments.jsonl`. */
export function packageFile(relativePath: string): string {
  return fileURLToPath(new URL(`../../${relativePath}`, import.meta.url));
}

/** The default export of a module that the user named. Throws an `InputError` if there is no such file. */
export async function importDefault(path: string, version?: string): Promise<unknown> {
  if (!existsSync(path)) throw new InputError(`no such file. ${whereLooked(path)}`, { path });
  // A module is loaded once for each address.
  return (await import(pathToFileURL(path).href + (version ? `?version=${version}` : ""))).default;
}

const require = createRequire(import.meta.url);

const INSTALL_COMMANDS = {
  bullmq: "npm install bullmq ioredis",
  ioredis: "npm install bullmq ioredis",
  deno: "npm install deno",
  tslab: "npm install tslab",
  zeromq: "npm install zeromq",
  // Later releases fetch one dependency from outside the registry, and the install script downloads a binary.
  "danfojs-node": "npm install --ignore-scripts danfojs-node@1.1.2",
};

type OptionalPackage = keyof typeof INSTALL_COMMANDS;

/** The path of an optional package's entry, or of a file in it. Throws, with the command that adds it, if it is absent. */
export function optionalFile(name: OptionalPackage, file = ""): string {
  try {
    // That command puts it in the user's project, where a linked or global tutorlab would not look.
    return require.resolve(file ? `${name}/${file}` : name, { paths: [process.cwd(), packageFile("")] });
  } catch {
    throw new InputError(`the ${name} package is not installed; add it with "${INSTALL_COMMANDS[name]}"`);
  }
}

/** Loads what `optionalFile` finds. */
export function requireOptional<Exports>(name: OptionalPackage, file?: string): Exports {
  return require(optionalFile(name, file));
}
