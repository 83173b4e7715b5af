import { homedir } from "node:os";
import { join } from "node:path";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import { optionalFile, requireOptional } from "../support/package-file.js";
import { writeWhole } from "../support/write-whole.js";

/** The two Jupyter kernels that run TypeScript. */
export type KernelName = "deno" | "tslab";

/** A Jupyter `kernel.json`. */
export type KernelSpec = { argv: string[]; display_name: string; language: string; env: Record<string, string> };

const TITLES: Record<KernelName, string> = { deno: "Deno", tslab: "tslab" };

function commandOf(kernel: KernelName): string[] {
  const node = "Deno" in globalThis ? "node" : process.execPath;
  if (kernel === "tslab") return [node, optionalFile("tslab", "bin/tslab"), "kernel", "--config-path"];
  // The executable itself: stopping the package's launcher would leave Deno running.
  const deno = requireOptional<{ runInstall(): string }>("deno", "install_api.cjs").runInstall();
  return [deno, "jupyter", "--kernel", "--conn"];
}

/** How a notebook's metadata names the kernel that `installKernels` registers. */
export function kernelIdentity(kernel: KernelName): { display_name: string; language: string; name: string } {
  return { display_name: `tutorlab (${TITLES[kernel]})`, language: "typescript", name: `tutorlab-${kernel}` };
}

/** How to start a kernel. Throws if its name is unknown or its package is not installed. */
export function kernelSpec(kernel: KernelName): KernelSpec {
  if (!Object.hasOwn(TITLES, kernel)) throw new InputError(`unknown kernel "${kernel}"; use deno or tslab`);
  const { display_name, language } = kernelIdentity(kernel);
  const argv = [...commandOf(kernel), "{connection_file}"];
  // On a machine with much memory, V8 would let the heap grow to four times what is in use.
  const env = { DENO_NO_UPDATE_CHECK: "1", DENO_V8_FLAGS: "--heap-growing-percent=60" };
  return { argv, display_name, language, env };
}

/**
 * Registers the kernels with Jupyter and VS Code, as `tutorlab-deno` and `tutorlab-tslab`.
 *
 * `directory` is Jupyter's data folder, by default the user's. Returns the folders written, and why any kernel
 * was skipped; throws if neither is installed.
 */
export async function installKernels(
  options: { directory?: string } = {},
): Promise<{ installed: string[]; skipped: string[] }> {
  checkOptions(options, ["directory"]);
  const { directory = jupyterDataDirectory() } = options;
  const installed: string[] = [];
  const skipped: string[] = [];
  for (const kernel of Object.keys(TITLES) as KernelName[]) {
    let spec: KernelSpec;
    try {
      spec = kernelSpec(kernel);
    } catch (error) {
      skipped.push((error as Error).message);
      continue;
    }
    const folder = join(directory, "kernels", kernelIdentity(kernel).name);
    await writeWhole(join(folder, "kernel.json"), `${JSON.stringify(spec, null, 2)}\n`);
    installed.push(folder);
  }
  if (installed.length === 0) throw new InputError(skipped.join("\n"));
  return { installed, skipped };
}

function jupyterDataDirectory(): string {
  const { JUPYTER_DATA_DIR, APPDATA, XDG_DATA_HOME } = process.env;
  if (JUPYTER_DATA_DIR) return JUPYTER_DATA_DIR;
  if (process.platform === "darwin") return join(homedir(), "Library", "Jupyter");
  if (process.platform === "win32" && APPDATA) return join(APPDATA, "jupyter");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "jupyter");
}
