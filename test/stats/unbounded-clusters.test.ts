import { expect, test } from "vitest";
import { meanInterval, Random } from "../../src/index.js";

/** Coverage and mean relative width for log-normal lengths in lessons of uneven size. */
function simulate({ lessons, size, lessonSd, rowSd }, replicates = 300) {
  const random = new Random(5);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random.uniform())) * Math.cos(2 * Math.PI * random.uniform());
  const truth = Math.exp((lessonSd ** 2 + rowSd ** 2) / 2);
  let [covers, width] = [0, 0];
  for (let replicate = 0; replicate < replicates; replicate++) {
    const rows = Array.from({ length: lessons }, (_, lesson) => {
      const effect = lessonSd * normal();
      const length = 1 + Math.floor(random.uniform() * (2 * size - 1));
      return Array.from({ length }, () => ({ lesson, words: Math.exp(effect + rowSd * normal()) }));
    }).flat();
    const { lower, upper } = meanInterval(rows, { value: "words", cluster: "lesson", range: [0, Infinity] });
    covers += Number(lower <= truth && truth <= upper) / replicates;
    width += (upper - lower) / truth / replicates;
  }
  return { covers, width };
}

test("one long turn does not stretch the interval of long lessons", () => {
  const { covers, width } = simulate({ lessons: 29, size: 60, lessonSd: 0.3, rowSd: 1.2 });
  expect(covers).toBeGreaterThan(0.93);
  expect(width).toBeLessThan(0.6);
});

test.each([
  { lessons: 8, size: 3, lessonSd: 0.3, rowSd: 1.2 },
  { lessons: 12, size: 10, lessonSd: 0.7, rowSd: 0.7 },
])("skewed lengths in $lessons lessons are covered", (design) => {
  expect(simulate(design, 1000).covers).toBeGreaterThan(0.93);
});
