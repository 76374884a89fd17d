// The workbench shows rows and writes files, so it answers only its own page: on the loopback address, under its own
// name and port, from its own origin, and with the token that its address was printed with.

import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { isSystemError, UserError } from "../../base/diagnostic.js";
import { isRecord } from "../../base/validate.js";
import { renderHtml } from "../html.js";
import { isOwnHost, listen, respond, type Listening } from "../serve.js";
import type { Api, Start } from "./api.js";
import type { Workbench } from "./index.js";
import { problemOf } from "./rows.js";

const TOKEN_BYTES = 24;
const MOST_REQUEST_BYTES = 2 ** 20;

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === "string";
const isCount: Test = (value) => Number.isSafeInteger(value) && Number(value) >= 0;
const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const having =
  (tests: Readonly<Record<string, Test>>): Test =>
  (value) =>
    isRecord(value) && Object.entries(tests).every(([key, test]) => test(value[key]));

const ASSERTIONS = [
  having({ kind: (kind) => kind === "nonNull", column: isText }),
  having({ kind: (kind) => kind === "uniqueKey", columns: listOf(isText) }),
  having({ kind: (kind) => kind === "rowCondition", condition: isText }),
];
const assertion: Test = (value) => ASSERTIONS.some((test) => test(value));
const steps = listOf(having({ sql: isText, comment: optional(isText) }));
const recipe = having({ steps, assertions: listOf(assertion) });
const id = isText;

const REQUESTS: Readonly<Record<keyof Api, Test>> = {
  choices: having({}),
  open: having({ subject: isText }),
  view: having({ id, recipe, applied: isCount, limit: isCount }),
  summarise: having({ id, steps, columns: listOf(isText) }),
  preview: having({ id, steps, assertion: optional(assertion) }),
  text: having({ id, recipe }),
  save: having({ id, recipe, name: isText }),
  run: having({ id }),
  status: having({ id }),
};

const isRequestName = (name: string): name is keyof Api => Object.hasOwn(REQUESTS, name);

/** Gives the address, with its token. Port 0 is any free one. */
export async function serveWorkbench(workbench: Workbench, start: Start, port: number): Promise<Listening> {
  const token = randomBytes(TOKEN_BYTES).toString("base64url");
  const isToken = (given: unknown): boolean => {
    const [theirs, ours] = [Buffer.from(String(given)), Buffer.from(token)];
    return theirs.length === ours.length && timingSafeEqual(theirs, ours);
  };
  const page = renderHtml({ bundle: "explore", title: start.title, data: start, talksToServer: true });
  const listening = await listen(port, async (request, response) => {
    const { host, origin, authorization, "content-length": length } = request.headers;
    const [path = "", query] = (request.url ?? "").split("?");
    const name = path.replace(/^\/api\//, "");
    const isPage = request.method === "GET" && path === "/";
    if (!isOwnHost(host) || !host?.endsWith(`:${request.socket.localPort}`)) {
      return respond(response, 403, "The workbench is served only as localhost.\n");
    }
    if (!isToken(isPage ? new URLSearchParams(query).get("token") : authorization?.replace(/^Bearer /, ""))) {
      return respond(response, 403, "Open the address that sqlxc explore printed, with its token.\n");
    }
    if (isPage) return respond(response, 200, page, "text/html");
    if (origin !== `http://${host}`) return respond(response, 403, "The workbench answers only its own page.\n");
    if (request.method !== "POST" || !isRequestName(name)) return respond(response, 404, "There is nothing here.\n");
    if (!(Number(length) <= MOST_REQUEST_BYTES)) return respond(response, 413, "A request may hold 1 MiB at most.\n");
    return answer(workbench, name, request, response);
  });
  return { ...listening, address: `${listening.address}?token=${token}` };
}

async function answer(
  workbench: Workbench,
  name: keyof Api,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const asked = await text(request)
    .then((body): unknown => JSON.parse(body))
    .catch(() => undefined);
  if (!REQUESTS[name](asked)) return respond(response, 400, `This is no ${name} request.\n`);
  const abandoned = new AbortController();
  response.on("close", () => abandoned.abort());
  const reply = (body: unknown): void => respond(response, 200, JSON.stringify(body), "application/json");
  try {
    reply({ answer: await workbench[name](asked as never, abandoned.signal) });
  } catch (error) {
    if (error instanceof UserError) return reply({ problem: problemOf(error) });
    // The page may hold steps that are not saved, so even a bug of ours must not end the server.
    if (!isSystemError(error)) console.error(error);
    reply({ problem: { message: error instanceof Error ? error.message : String(error) } });
  }
}
