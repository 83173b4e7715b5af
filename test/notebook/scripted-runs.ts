import { join } from "node:path";
import { run } from "tutorlab";
import { mockEndpoint, valueFor } from "../support/mock-endpoint.js";

/** A model whose replies depend on the request alone. With `faulty`, one in twenty fails. */
export const scripted = (label, { faulty = false, images = true } = {}) => ({
  label,
  images,
  reply({ messages, schema }) {
    const salt = JSON.stringify([label, messages]);
    if (faulty && valueFor({ enum: [true, ...Array(19).fill(false)] }, salt)) throw new Error("No reply.");
    return schema ? JSON.stringify(valueFor(schema, salt)) : valueFor({ type: "string" }, salt);
  },
});

export const longName = (number) => `provider:some-organisation/a-very-long-model-name-${number}-Instruct-2507`;

/** Runs as unlike the recorded ones as can be: several tutors with long names, a panel of judges and failed calls. */
export async function scriptedRuns(folder, { tutors = 4 } = {}) {
  const tutor = Array.from({ length: tutors }, (_, number) => scripted(longName(number), { faulty: number === 1 }));
  const judge = [scripted("judge-a"), scripted("judge-b")];
  const student = scripted("student");
  const [moments, tutorbench, intbench] = ["moments", "tutorbench", "intbench"].map((name) => join(folder, name));
  // Only an endpoint reports tokens.
  const endpoint = await mockEndpoint();
  await run("moments", { out: moments, tutor: [tutor[1], ...["a", "b"].map(endpoint.model), "human"], judge, student });
  await run("tutorbench", { out: tutorbench, tutor: [...tutor, scripted("text-only", { images: false })], judge });
  const person = ({ problem, condition, repeat, random, stops }) => ({
    participant: `${condition} ${(problem.id.length + repeat) % 5}`,
    ...(random.uniform() < 0.7 ? { message: "Hm.", position: 1 + random.below(stops.at(-1)) } : { message: null }),
  });
  const people = { label: "human", policy: person, unit: "participant" };
  const teachers = { tutor: [...tutor, people, "never"], judge: judge[0], student };
  await run("intbench", { out: intbench, ...teachers, increment: 5, domain: "teaser", repeats: 2, pairs: 4 });
  // The starter log's own tutor, and others in its place.
  const audit = join(folder, "audit");
  await run("audit", { out: audit, tutor: ["recorded", ...tutor] });
  return { moments, tutorbench, intbench, audit };
}
