import { expect, test } from "vitest";
import { tutorlab } from "../../support/cli.js";

test("the recorded run still follows from its calls", async () => {
  const { code, stdout } = await tutorlab(["verify", "test/fixtures/recorded/intbench-smollm2-360m"]);
  expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining("54 of 54 rows") });
});
