import { marked } from "marked";

const LANGUAGES = { sh: "sh", bash: "sh", shell: "sh", ts: "ts", typescript: "ts", js: "js", javascript: "js" };
const DATA = ["latex", "csv", "json", "jsonl", "text"];

// The page shows such a block as text. It holds what the example before it prints.
const OUTPUT = "text output";

/** A page's fenced blocks, in order. `language` is null for data. An unknown language would go untested, so it throws. */
export function blocksOf(markdown) {
  const blocks = [];
  marked.walkTokens(marked.lexer(markdown), ({ type, lang, text }) => {
    if (type !== "code" || !lang) return;
    if (lang === OUTPUT) return void Object.assign(blocks.at(-1), { output: text });
    if (!LANGUAGES[lang] && !DATA.includes(lang)) throw new Error(`no way to run a block of ${lang}`);
    blocks.push({ language: LANGUAGES[lang] ?? null, text });
  });
  return blocks;
}

/**
 * The page's examples, less the shell commands and scripts that begin with a key of `exempt`. Each has its `code`,
 * which is empty if none is left. Throws for a key that fits nothing.
 */
export function examplesOf(markdown, exempt = {}) {
  const unused = new Set(Object.keys(exempt));
  const runs = (part) => {
    const start = Object.keys(exempt).find((start) => part.startsWith(start));
    unused.delete(start);
    return start === undefined;
  };
  const examples = blocksOf(markdown)
    .filter(({ language }) => language)
    .map(({ language, text, output }) => {
      const parts = language === "sh" ? text.split(/(?<!\\)\n/).filter((line) => !/^(#|$)/.test(line)) : [text];
      const kept = parts.filter(runs);
      // A shell would carry on after a failure on the left of "&&".
      const code = kept.map((part) => (language === "sh" ? `{ ${part}\n} || exit` : part)).join("\n");
      return { language, text, output, code, isWhole: kept.length === parts.length };
    });
  if (unused.size > 0) throw new Error(`stale exemption: ${[...unused].join("; ")}`);
  return examples;
}
