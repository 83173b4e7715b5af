import { type Context, Hono } from "hono";
import { z } from "zod";
import { Desk, OutOfTurn } from "../../benchmarks/intbench/study/desk.js";
import { actionSchema, type Link } from "../../benchmarks/intbench/study/format.js";
import { validate } from "../../tables/validate.js";
import { pageShell } from "../assets.js";
import { refuse } from "../guards.js";
import { type ListenOptions, type RunningServer, readJson, serve } from "../server.js";

export type ServeStudyOptions = ListenOptions & {
  /** Once every place is taken, one that has been quiet for this long is offered again. Default 5. */
  idleMinutes?: number;
};

const REQUESTS_PER_SECOND = 50;
const SHELL = { title: "Teaching study", script: "study/browser/main.js", styles: ["study/browser/study.css"] };

const id = z.string().regex(/^[\w-]{8,64}$/);
const linkSchema = z.object({ SESSION_ID: id, PROLIFIC_PID: id.optional(), STUDY_ID: id.optional() });
const moveSchema = z.strictObject({ turn: z.int().min(0), action: actionSchema });
const optionsSchema = z.object({ idleMinutes: z.number().min(0).default(5) });

/** As `serveStudy`, which loads this on first use. */
export async function startStudyServer(folder: string, options: ServeStudyOptions): Promise<RunningServer> {
  const { idleMinutes } = validate(options, optionsSchema);
  return new Promise((resolve, reject) => {
    const work = async (desk: Desk): Promise<void> => {
      const server = await serve(routes(desk), {
        ...options,
        requestsPerSecond: REQUESTS_PER_SECOND,
        // Behind a proxy or in one building, everyone has the same address.
        clientOf(context): string | undefined {
          const { data } = linkSchema.safeParse(context.req.query());
          return data && desk.pseudonymOf(toLink(data));
        },
      });
      // The folder stays locked until the server is closed.
      await new Promise<void>((release) =>
        resolve({
          url: server.url,
          close: () =>
            server
              .close()
              .then(release)
              .then(() => unlocked),
        }),
      );
    };
    const unlocked: Promise<void> = Desk.open(folder, work, idleMinutes * 60_000).catch(reject);
  });
}

/** There is no researcher's page, and no address names an item or a participant: a link leads to its one screen. */
function routes(desk: Desk): Hono {
  return new Hono()
    .get("/", (context) => context.html(pageShell(SHELL)))
    .get("/api/page", (context) => context.json(desk.page(linkOf(context))))
    .post("/api/page", async (context) => {
      const { turn, action } = await readJson(context, moveSchema);
      try {
        return context.json(desk.act(linkOf(context), turn, action));
      } catch (error) {
        if (error instanceof OutOfTurn) refuse(409, error.message);
        throw error;
      }
    });
}

function linkOf(context: Context): Link {
  const { data, error } = linkSchema.safeParse(context.req.query());
  if (data) return toLink(data);
  const fault = `its ${String(error.issues[0]?.path[0])} must be 8 to 64 letters or digits`;
  refuse(400, `This link is incomplete: ${fault}. Please open the study again from where you found it.`);
}

function toLink({ SESSION_ID, PROLIFIC_PID, STUDY_ID }: z.infer<typeof linkSchema>): Link {
  return { sessionId: SESSION_ID, platformId: PROLIFIC_PID, platformStudyId: STUDY_ID };
}
