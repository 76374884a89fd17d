import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { UserError } from "../base/diagnostic.js";
import type { LivePage } from "./live-page.js";

const LOOPBACK = "127.0.0.1";

const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

/** Any other name that leads here is a web site that has pointed its own name at this machine. */
export const isOwnHost = (host = ""): boolean => /^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host);

export function respond(response: ServerResponse, status: number, body: string, type = "text/plain"): void {
  response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` }).end(body);
}

export interface Listening {
  readonly address: string;
  readonly close: () => void;
}

/** Starts a server that only this machine can reach. Port 0 is any free one. */
export async function listen(
  port: number,
  answer: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<Listening> {
  const server = createServer((request, response) => void answer(request, response));
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    const hint = "Name another with --port, or take any free one with --port 0.";
    throw new UserError({ code: "port-in-use", message: `Port ${port} is in use.`, hint });
  }
  const address = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
  return { address, close: () => server.close().closeAllConnections() };
}

/** Serves the page until the process ends, and gives its address. */
export async function servePage(page: LivePage, port: number): Promise<string> {
  return (await listen(port, (request, response) => answer(page, request, response))).address;
}

async function answer(page: LivePage, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const send = (status: number, body: string, type?: string): void => respond(response, status, body, type);
  const [path] = (request.url ?? "").split("?");
  if (!isOwnHost(request.headers.host)) return send(403, "This page is served only as localhost.\n");
  if (request.method !== "GET" && request.method !== "HEAD") return send(405, "This page can only be read.\n");
  if (path !== "/" && path !== "/version") return send(404, "There is nothing here. The page is at /.\n");
  try {
    const { html, version } = await page.current();
    if (path === "/") send(200, html, "text/html");
    else send(200, version);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    send(500, `${error.message}\n`);
  }
}
