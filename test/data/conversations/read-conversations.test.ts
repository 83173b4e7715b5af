import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Gatherer, KEPT_BYTES } from "../../../src/data/conversations/gather.js";
import { readConversations } from "../../../src/data/conversations/read-conversations.js";
import { scratch } from "../../support/release-records.js";

async function readPath(path, options?) {
  const all = [];
  for await (const conversation of readConversations(path, options)) all.push(conversation);
  return all;
}
const read = (name, content, options?) => readPath(scratch({ [name]: content })(name), options);
const lines = ({ turns }) => turns.map(({ role, text }) => `${role[0]} ${text}`);
const user = (content) => ({ role: "user", content });
const bot = (content) => ({ role: "assistant", content });
const SYSTEM = { role: "system", content: "You tutor." };
const cues = (texts, mark = ".") =>
  texts.map((text, at) => `${at + 1}\n00:00:0${at}${mark}000 --> 00:00:0${at}${mark}900\n${text}\n`).join("\n");

describe("every layout gives the same turns", () => {
  const [ASK, HINT, MORE, REPLY] = ["Is 3 < x > 2?", "Look again.", "Draw it.", "OK"];
  const said = [user(ASK), bot(HINT), bot(MORE), user(REPLY)];
  const as = (student, tutor, form) =>
    said.map(({ role, content }, at) => form(role === "user" ? student : tutor, content, at));
  const text = (...given) => as(...given).join("\n");
  const call = { id: "c", type: "function", function: { name: "add", arguments: "{}" } };
  test.each([
    ["OpenAI", "a.jsonl", [{ messages: [SYSTEM, ...said] }], { system: 1 }],
    ["a bare list", "a.json", JSON.stringify(said), {}],
    ["a list on each line", "a.jsonl", `${JSON.stringify(said)}\n`, {}],
    [
      "OpenAI with tools and parts",
      "a.jsonl",
      [
        {
          messages: [
            user([
              { type: "text", text: ASK },
              { type: "image_url", image_url: {} },
            ]),
            bot(`<think>Hm</think>${HINT}`),
            { ...bot(null), tool_calls: [call] },
            { role: "tool", content: "7" },
            bot(MORE),
            bot(""),
            user(REPLY),
          ],
        },
      ],
      { attachment: 1, thinking: 1, tool: 2, empty: 1 },
    ],
    [
      "a bare list with tools",
      "a.json",
      JSON.stringify([
        said[0],
        said[1],
        { role: "assistant", tool_calls: [call] },
        { role: "tool", content: "7" },
        bot([{ type: "text", text: MORE }]),
        said[3],
      ]),
      { tool: 2, empty: 1 },
    ],
    [
      "Anthropic",
      "a.jsonl",
      [
        {
          system: "You tutor.",
          messages: [
            user(ASK),
            bot([
              { type: "thinking", thinking: "Hm" },
              { type: "text", text: HINT },
              { type: "tool_use", input: {} },
            ]),
            user([{ type: "tool_result", content: "7" }]),
            bot(MORE),
            user(REPLY),
          ],
        },
      ],
      { system: 1, thinking: 1, tool: 2 },
    ],
    [
      "Responses",
      "a.jsonl",
      [
        {
          input: [
            user([{ type: "input_text", text: ASK }]),
            { type: "reasoning", summary: [] },
            { type: "function_call_output", output: "7" },
            ...said.slice(1),
          ],
        },
      ],
      { thinking: 1, tool: 1 },
    ],
    ["Gemini", "a.jsonl", [{ contents: as("user", "model", (role, text) => ({ role, parts: [{ text }] })) }], {}],
    ["LangChain", "a.jsonl", [{ messages: as("human", "ai", (type, content) => ({ type, data: { content } })) }], {}],
    [
      "ShareGPT",
      "a.json",
      JSON.stringify([{ id: "c", conversations: as("human", "gpt", (from, value) => ({ from, value })) }]),
      {},
    ],
    ["a database's export", "a.csv", `id,messages\n1,"${JSON.stringify(said).replaceAll('"', '""')}"\n`, {}],
    [
      "a transcript in a record",
      "a.jsonl",
      [{ transcript: text("Student", "Tutor", (who, text) => `${who}: ${text}`) }],
      {},
    ],
    [
      "Zoom",
      "a.vtt",
      `WEBVTT\n\n${cues([...as("Sam", "Ms. Ito (Tutor)", (who, text) => `${who}: ${text}`), "cough"])}`,
      { no_speaker: 1 },
    ],
    [
      "Teams",
      "a.vtt",
      `WEBVTT\n\n${cues(as("Ruiz, Sam", "Tutor", (who, text) => `<v ${who}>${text.replace("<", "&lt;").replace(" ", "\n")}</v>`))}`,
      {},
    ],
    [
      "SRT",
      "a.srt",
      cues([`SAM: ${ASK}`, `TUTOR: <i>${HINT}</i>`, MORE, `SAM: ${REPLY}`], ",").replaceAll("\n", "\r\n"),
      {},
    ],
    [
      "Name: text",
      "a.txt",
      `Date: 3 May\n\nSam: ${ASK}\nTutor: ${HINT}\n${MORE}\n\nSam: ${REPLY}\n`,
      { no_speaker: 1 },
    ],
    ["times and bold names", "a.md", text("Sam", "Tutor", (who, text, at) => `[00:0${at}] **${who}:** ${text}`), {}],
    ["Zoom's saved text", "a.txt", text("Sam", "Tutor", (who, text, at) => `[${who}] 10:00:0${at}\n${text}\n`), {}],
    ["Teams' saved text", "a.txt", text("Sam Ruiz", "Tutor", (who, text, at) => `${who}   0:0${at}\n${text}\n`), {}],
    [
      "NCTE",
      "a.csv",
      `speaker,text,OBSID,turn_idx\n${text("multiple students", "teacher", (who, text, at) => `${who},${text},7,${at}`)}`,
      {},
    ],
    [
      "Eedi",
      "a.csv",
      `InterventionId,MessageSequence,IsTutor,MessageString\n${as(0, 1, (who, text, at) => `7,${at},${who},${text}`)
        .reverse()
        .join("\n")}`,
      {},
    ],
    [
      "TalkMoves",
      "a.csv",
      `Turn,Speaker,Sentence,Teacher Tag,Student Tag\n1,Sam,${ASK},,1\n2,Mr. Ito,${HINT},1,\n2,,${MORE},3,\n1,Sam,${REPLY},,1`,
      {},
    ],
    [
      "newest first",
      "a.tsv",
      `chat_id\tsender\tbody\tcreated_at\n${as(
        "user",
        "bot",
        (who, text, at) => `7\t${who}\t${text}\t2026-03-01 10:00:0${at}`,
      )
        .reverse()
        .join("\n")}`,
      {},
    ],
  ])("%s", async (_, name, content, leftOut) => {
    const [conversation, another] = await read(name, content);
    expect(lines(conversation)).toEqual([`s ${ASK}`, `t ${HINT}\n${MORE}`, `s ${REPLY}`]);
    expect([conversation.leftOut, another]).toEqual([leftOut, undefined]);
  });
});

describe("a log of calls", () => {
  const openai = (messages, reply, more = {}) => ({
    request: { model: "m", messages: [SYSTEM, ...messages] },
    response: { choices: [{ message: bot(reply) }] },
    ...more,
  });

  test("gives each turn once, however conversations interleave and whatever history a call repeats", async () => {
    const logged = fc.record({
      order: fc.array(fc.nat(3), { minLength: 1, maxLength: 20 }),
      window: fc.constantFrom(0, 2, 3, 99),
      hasIds: fc.boolean(),
    });
    const property = fc.asyncProperty(logged, async ({ order, window, hasIds }) => {
      const dialogues = new Map();
      const records = order.map((who, at) => {
        const history = dialogues.get(who) ?? [];
        // Everybody starts alike, and says the same again later.
        const next = [user(at % 2 || history.length === 0 ? "idk" : `is it ${at}`), bot(`hint ${at}`)];
        dialogues.set(who, [...history, ...next]);
        // With neither an id nor a history, nothing ties a call to its conversation.
        const sent = history.slice(Math.max(0, history.length - (window || Number(!hasIds))));
        return openai([...sent, next[0]], next[1].content, {
          id: `call-${at}`,
          ...(hasIds && { session_id: `s${who}` }),
        });
      });
      const all = await read("a.jsonl", records);
      expect(all.map(({ turns }) => turns.map(({ text }) => text))).toEqual(
        [...dialogues.values()].map((one) => one.map(({ content }) => content)),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("keeps the last of two replies, survives a failed call, and puts each call's columns on its reply", async () => {
    const history = [user("a"), bot("b"), user("c")];
    const secret = { headers: { authorization: "Bearer sk-1" }, api_key: "sk-1" };
    const [conversation, another] = await read("a.jsonl", [
      openai([user("a")], "b", { ms: 1, ...secret }),
      openai(history, "", { ms: 2, response: { error: { message: "busy" } } }),
      openai(history, "first try", { ms: 3 }),
      openai(history, "second try", { ms: 4 }),
    ]);
    expect([lines(conversation), another]).toEqual([["s a", "t b", "s c", "t second try"], undefined]);
    expect(conversation.turns.map(({ otherColumns }) => otherColumns?.ms).filter((_, at) => at % 2)).toEqual([1, 4]);
    expect(conversation).toMatchObject({
      otherColumns: { "request.model": "m" },
      leftOut: { system: 1, replaced: 1, empty: 1 },
    });
    expect(JSON.stringify(conversation)).not.toContain("sk-1");
  });

  test.each([
    ["Anthropic", { role: "assistant", content: [{ type: "text", text: "b" }] }],
    [
      "Responses",
      {
        output: [
          { type: "reasoning" },
          { type: "message", role: "assistant", content: [{ type: "output_text", text: "b" }] },
        ],
      },
    ],
    ["a batch", { status_code: 200, body: { choices: [{ message: bot("b") }] } }],
    ["Gemini", { candidates: [{ content: { role: "model", parts: [{ text: "b" }] } }] }],
    ["text", "b"],
  ])("reads the response of %s", async (_, response) => {
    expect((await read("a.jsonl", [{ messages: [user("a")], response }])).map(lines)).toEqual([["s a", "t b"]]);
  });

  test("may be a table with a row for each exchange", async () => {
    const [first] = await read(
      "a.csv",
      "session_id,user_message,bot_response,answer\n01,0.50,Why?,1.10\n02,x,y,2\n01,idk,Draw it.,1.10\n",
    );
    expect([first.id, first.answer, lines(first)]).toEqual(["01", "1.10", ["s 0.50", "t Why?", "s idk", "t Draw it."]]);
  });

  test("may give each call its conversation's id and no history", async () => {
    const calls = [
      { id: "x", prompt: "a", completion: "b" },
      { id: "x", prompt: "c", completion: "d" },
    ];
    expect((await read("a.jsonl", calls)).map(lines)).toEqual([["s a", "t b", "s c", "t d"]]);
  });

  test("snapshots of a conversation are one, and two students' equal conversations are two", async () => {
    const [start, more] = [
      [user("a"), bot("b")],
      [user("c"), bot("d")],
    ];
    const all = await read("a.jsonl", [{ messages: start }, { messages: start }, { messages: [...start, ...more] }]);
    expect(all.map(({ turns }) => turns.length)).toEqual([4, 2]);
    expect(new Set(all.map(({ id }) => id)).size).toBe(2);
  });
});

describe("the tutor", () => {
  const files = {
    "mon.txt": "Ms. Ito: Why?\nSam: Um",
    "b/tue.vtt": `WEBVTT\n\n${cues(["Sam: Hi", "Mr. Roy: Hi"])}`,
    "README.md": "Notes",
  };

  test("is asked for, with the speakers of every lesson", async () => {
    await expect(readPath(scratch(files)())).rejects.toThrow(
      /tue.vtt: .*"Sam", "Mr. Roy", "Ms. Ito". Name each tutor with `tutorSpeaker`/,
    );
  });

  test("may be named in any case, and must speak", async () => {
    const all = await readPath(scratch(files)(), { tutorSpeaker: ["ms ito", "Mr. Roy"] });
    expect(all.map((one) => [one.id, ...lines(one)])).toEqual([
      ["tue", "s Hi", "t Hi"],
      ["mon", "t Why?", "s Um"],
    ]);
    await expect(readPath(scratch(files)(), { tutorSpeaker: "Ms. Eto" })).rejects.toThrow(
      /"Ms. Eto" never speaks.*"Ms. Ito"/,
    );
  });

  test("may be the user, where a model plays the student", async () => {
    const [one] = await read("a.jsonl", [{ messages: [user("a"), bot("b")] }], { tutorSpeaker: "user" });
    expect(lines(one)).toEqual(["t a", "s b"]);
  });

  test("keeps a lone label between roles, and does not take a name for a label", async () => {
    const [roles] = await read("a.txt", "Tutor: No.\nCareful: signs\nStudent: ok");
    const [names] = await read("a.txt", "Tutor: No.\nSoë: ok\nTutor: Go\nStep one: a\nStep one: b");
    expect(lines(roles)).toEqual(["t No.\nCareful: signs", "s ok"]);
    expect(lines(names)).toEqual(["t No.", "s ok", "t Go\nStep one: a\nStep one: b"]);
  });

  test("keeps lines that only look like another speaker's", async () => {
    const turn = "Try this.\nStep 1: add\nHint: draw\nThe ratio is 2:3\nHere is the plan: go\nhttps://a.org";
    expect((await read("a.txt", `Tutor: ${turn}\nsam: ok\nTutor:Go\nsam: 4`)).map(lines)).toEqual([
      [`t ${turn}`, "s ok", "t Go", "s 4"],
    ]);
  });
});

describe("columns", () => {
  test("are fields, describe the conversation, or describe a turn", async () => {
    const rows = "a,t,Why?,s1,0.50,4,ask\na,t,Well?,s1,,4,nudge\na,s,Um,s1,,4,\nb,t,Hi,s2,3,5,greet\nb,s,Hi,s2,3,5,\n";
    const [first, second] = await read("a.csv", `session,role,text,student_id,correct answer,grade,move\n${rows}`);
    expect(first).toMatchObject({ id: "a", student: "s1", answer: "0.50", otherColumns: { grade: 4 } });
    expect([first.turns[0].otherColumns, second.turns[0].otherColumns]).toEqual([
      { move: ["ask", "nudge"] },
      { move: "greet" },
    ]);
    expect(second.otherColumns).toEqual({ student_id: "s2", grade: 5 });
  });

  test("can be mapped, in a table and in nested records", async () => {
    const column = ["conversation=Room", "speaker=Von", "text=Inhalt"];
    expect((await read("a.csv", "Room,Von,Inhalt,text\n1,tutor,a,x\n2,tutor,b,y", { column })).map(lines)).toEqual([
      ["t a"],
      ["t b"],
    ]);
    const record = { log: { lines: [{ Von: "tutor", Inhalt: "a" }] }, meta: { key: 12, grade: 4 } };
    const [one] = await read("a.jsonl", [record], {
      column: ["messages=log.lines", "answer=meta.key", ...column.slice(1)],
    });
    expect([lines(one), one.answer, one.otherColumns]).toEqual([["t a"], "12", { "meta.grade": 4 }]);
  });

  test.each([
    ["a.csv", "ChatRef,role,text\n1,t,a\n1,s,b\n2,t,c\n2,s,d", {}, 'give `column: "conversation=ChatRef"`'],
    ["a.csv", "lesson,role,text,answer\n1,t,a,3\n1,s,b,4", {}, 'line 3: a lesson has one "answer"'],
    ["a.csv", "lesson,role,text,answer\n1,t,a,4-Mar", {}, "is a date"],
    ["a.csv", "turn,role,text\n1,t,a\n2,s,b\n1,t,c", {}, 'line 4: lesson "a" has turn 1 twice'],
    ["a.csv", "role,text\nt,a", { column: "text=Body" }, 'no column "Body"'],
    ["a.csv", "role,text\nt,a", { column: "body" }, "takes FIELD=HEADING"],
    ["a.jsonl", [{ messages: [bot("a")] }], { column: "answer=key" }, 'no record has "key"'],
    ["a.jsonl", [{ messages: [bot("a")] }, { id: 2 }], {}, "line 2: the record has no list of messages"],
    ["a.jsonl", [{ messages: [{ role: "user", words: "a" }] }], {}, "line 1: message 1 has no speaker or no text"],
    ["a.jsonl", [{ messages: [user("a")], response: { result: "b" } }], {}, "the response holds no reply"],
    ["a.vtt", `WEBVTT\n\n${cues(["so we add"])}`, {}, "no speaker is named"],
    ["a.jsonl", "", {}, "holds no conversation"],
  ])("bad input is refused: %#", async (name, content, options, message) => {
    await expect(read(name, content, options)).rejects.toThrow(message);
  });
});

test("TalkMoves' tags part a teacher and a student who share a label", async () => {
  const [one] = await read("a.csv", "Speaker,Sentence,Teacher Tag,Student Tag\nS,Why?,1,\nS,Um,,1\nS,Go on.,1,");
  expect(lines(one)).toEqual(["t Why?", "s Um", "t Go on."]);
});

test("a TalkMoves lesson may have no teacher", async () => {
  const [one] = await read("a.csv", "Speaker,Sentence,Teacher Tag,Student Tag\nSam,Um,,1\nVoice,Hi,,");
  expect(lines(one)).toEqual(["s Um", "s Hi"]);
});

test("a sentence that a spreadsheet damaged is counted in TalkMoves, and refused in a table that can be mended", async () => {
  const [one] = await read("a.csv", "Speaker,Sentence,Teacher Tag,Student Tag\nT,Why?,1,\nSam,#ERROR!,,1");
  expect([lines(one), one.leftOut]).toEqual([["t Why?", "s [unreadable]"], { damaged: 1 }]);
  await expect(read("a.csv", "Speaker,Sentence\nT,Why?\nS,#ERROR!")).rejects.toThrow('line 3: "text" holds the error');
});

test("MathTutorBench's files give each item once, with every reply", async () => {
  const item = (reply) =>
    JSON.stringify([
      {
        problem: "2 + 3?",
        reference_solution: "Add.\n 5",
        dialog_history: [{ user: "Student", text: "6" }],
        ground_truth_response: { user: "Teacher", text: "Why?" },
        generated_teacher_utterance: reply,
      },
    ]);
  const all = await readPath(
    scratch({ "generations-m-1b-plain.json": item(" 5"), "generations-m-1b-guiding.json": item("Count.") })(),
  );
  const replies = [
    { tutor: "teacher", text: "Why?" },
    { tutor: "m-1b", prompt: "guiding", text: "Count." },
    { tutor: "m-1b", prompt: "plain", text: "5" },
  ];
  expect(all).toMatchObject([{ answer: "5", replies }]);
});

test("a table too large to keep is read as a small one is", async () => {
  const padding = "x".repeat(1000);
  const count = Math.ceil(KEPT_BYTES / 2000) + 10;
  const rows = (speaker) =>
    Array.from(
      { length: count },
      (_, at) => `c${at},${speaker},"${at}\n${padding}\n""a""",${at === count - 1 ? "K" : 4}\r\n`,
    );
  const all = await read("a.csv", ["lesson,speaker,text,grade\r\n", ...rows("student"), ...rows("tutor")].join(""));
  const expected = Array.from({ length: count }, (_, at) => [`c${at}`, 2 + 3 * at, at === count - 1 ? "K" : "4", true]);
  const isWhole = ({ turns }, at) => turns.length === 2 && turns.every(({ text }) => text === `${at}\n${padding}\n"a"`);
  expect(all.map((one, at) => [one.id, one.place.line, one.otherColumns.grade, isWhole(one, at)])).toEqual(expected);
});

test("one long-open conversation does not hold the others back", () => {
  const gatherer = new Gatherer();
  const groups = [...Array(60_000).keys(), 0];
  for (const group of groups) gatherer.expect(group);
  const released = groups.map((group) => gatherer.add(group, group).length);
  expect([released.slice(0, -1).includes(1), released.reduce((sum, count) => sum + count)]).toEqual([true, 60_000]);
});
