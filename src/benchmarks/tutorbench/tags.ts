/** Our name for each tag of the release, with the release's own spelling where that differs. */
const KNOWN_TAGS = {
  subject: ["Biology", "Calculus", "Chemistry", "Computer Science", "Physics", "Statistics"],
  bloom: ["Remember", "Understand", "Apply", ["Analyze", "Analyse"], "Evaluate", "Create"],
  dimension: [
    "instruction_following",
    "truthfulness",
    "style_tone",
    "conciseness_relevance",
    "student_level_calibration",
    "emotional_component",
    "visual_perception",
    "visual_reasoning",
  ],
  skill: [
    ["state_knowledge", "Stating definitions/ formulae/ theorems/ laws"],
    ["identify_misconception", "Identifying Core difficulty/ misconception attribution"],
    ["identify_correct_steps", "Identifying correct steps by student"],
    ["identify_incorrect_steps", "Identifying incorrect steps by student"],
    ["step_by_step", "Step by step help/ analysis"],
    ["guiding_questions", "Asks questions to guide students"],
    ["examples_analogies", "Includes examples/ analogy"],
    ["alternative_solutions", "Provides alternative solutions/ paths/"],
  ],
  explicitness: ["explicit", "implicit"],
  objectivity: ["objective", "subjective"],
};
const NO_TAG = ["", "none", "na", "notapplicable"];

/** The one spelling of a tag, or null if the text says that none applies. */
export type ReadTag = (kind: keyof typeof KNOWN_TAGS, text: string) => string | null;

// Other punctuation stays, since C, C# and C++ are three subjects.
const bare = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_/.-]/g, "");

/** Reads tags whatever their case and spacing. A tag of the user's own keeps the spelling that it first had. */
export function tagReader(): ReadTag {
  const names = new Map<string, string>();
  for (const [kind, tags] of Object.entries(KNOWN_TAGS)) {
    for (const spellings of tags.map((tag) => [tag].flat())) {
      for (const spelling of spellings) names.set(`${kind} ${bare(spelling)}`, spellings[0] as string);
    }
  }
  return (kind, text) => {
    if (NO_TAG.includes(bare(text))) return null;
    const key = `${kind} ${bare(text)}`;
    if (!names.has(key)) names.set(key, text.trim());
    return names.get(key) as string;
  };
}
