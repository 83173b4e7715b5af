type Exclusion = "non_tutor_actor" | "pure_stance" | "stance_negation" | "non_action";

const TUTOR_ACTS = /^(?:.{0,80}?,\s*)??the tutor\b/s;
const STANCE = /\b(?:over-?\s?)?scaffold(?:s|ed|ing)?\b|\bpush(?:es|ed|ing)? for (?:more )?rigou?r\b/g;
const NEGATION = /\b(?:not|no|never|neither|nor|without)\b|n't\b/;
const OMISSION =
  /^\s*(?:(?:does|did|do|is|was|has)(?: not|n't)|never|fail(?:s|ed) to|(?:offers|gives|provides|makes) no)\b/;
const FILLER = new Set(
  `the tutor is was a an and also but both then to by with in of for from into on at it this some here there throughout
  overall mostly mainly primarily largely heavily lightly briefly initially again more further small slight light brief
  little bit multiple several many various ways way shifts switches moves blends mixes combines alternates between uses
  provides offers continues begins starts student rigor moment`.split(/\s+/),
);

/** Why a statement is not a tutor's action, by the first rule that applies; undefined if it is one. */
export function exclusionOf(statement: string): Exclusion | undefined {
  const text = statement.trim().toLowerCase().replaceAll("’", "'");
  const subject = text.match(TUTOR_ACTS)?.[0];
  if (subject === undefined) return "non_tutor_actor";
  const rest = text.replace(STANCE, " ");
  if ((rest.match(/[\p{L}\p{N}']+/gu) ?? []).every((word) => FILLER.has(word))) return "pure_stance";
  if (rest !== text && NEGATION.test(text)) return "stance_negation";
  return OMISSION.test(text.slice(subject.length)) ? "non_action" : undefined;
}
