import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { loadRun, usage, verify } from "../../src/index.js";
import { CLI, tutorlab } from "../support/cli.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFolder } from "../support/scratch-folder.js";

// A real small disk, mounted where only this command sees it. The folder is then copied to one with room.
const ON_A_SMALL_DISK =
  'mount -t tmpfs -o size="$1" none "$2" && disk=$2 copy=$3 && shift 3; "$@"; echo "exit $?"; cp -r "$disk/run/." "$copy"';

test.each(["40k", "120k", "260k"])(
  "a disk of %s stops the run with a clear message, and the folder resumes",
  async (size) => {
    const endpoint = await mockEndpoint();
    const study = [
      "run",
      "moments",
      "--tutor",
      endpoint.model("any"),
      "--judge",
      endpoint.model("any"),
      "--scorer",
      "published",
      "--out",
    ];
    const [disk, copy, clean] = [scratchFolder(), scratchFolder(), scratchFolder()];
    const shell = ["-rm", "sh", "-c", ON_A_SMALL_DISK, "sh", size, disk, copy, process.execPath, CLI];
    const { stdout, stderr } = await promisify(execFile)("unshare", [...shell, ...study, join(disk, "run")]);
    expect(stdout).toBe("exit 1\n");
    expect(stderr).toMatch(/\nerror: .*run.*: the disk is full|^error: .*run.*: the disk is full/);
    expect(await tutorlab([...study, copy])).toMatchObject({ code: 0 });
    const paid = endpoint.requests.length;
    await tutorlab([...study, clean]);
    expect((await loadRun(copy)).rows).toEqual((await loadRun(clean)).rows);
    expect(paid).toBeLessThanOrEqual((await usage(clean)).calls + 8);
    expect((await verify(copy)).verdict).toBe("verified");
  },
);
