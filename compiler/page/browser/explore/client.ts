import type { Api, Problem } from "../../explore/api.js";

const RETRY_MS = 700;

const token = new URLSearchParams(location.search).get("token") ?? "";

export const SERVER_STOPPED: Problem = {
  message: "The workbench has stopped.",
  hint: "Start sqlxc explore again, and open its new address. Steps that are not saved can be copied from the recipe.",
};

export type Reply<Name extends keyof Api> =
  | { readonly answer: Awaited<ReturnType<Api[Name]>>; readonly problem?: undefined }
  | { readonly answer?: undefined; readonly problem: Problem };

/** Asks the server. While a run has the warehouse, it marks the page as waiting, and asks again. */
export async function ask<Name extends keyof Api>(
  name: Name,
  request: Parameters<Api[Name]>[0],
  signal?: AbortSignal,
): Promise<Reply<Name>> {
  const options = {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify(request),
    signal,
  };
  for (let hasWaited = false; ; hasWaited = true) {
    const reply = await fetch(`/api/${name}`, options)
      .then(async (response): Promise<Reply<Name>> =>
        response.ok ? ((await response.json()) as Reply<Name>) : { problem: { message: await response.text() } },
      )
      .catch((): Reply<Name> => ({ problem: SERVER_STOPPED }));
    const mustWait = reply.problem?.isPassing === true;
    if (mustWait || hasWaited) document.body.classList.toggle("waiting", mustWait);
    if (!mustWait) return reply;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** The workbench's address for a table or a file. The empty subject is the list of them all. */
export const addressFor = (subject: string): string => `/?${new URLSearchParams({ token, open: subject })}`;

/** For a request of which only the latest matters. */
export class Latest {
  private controller = new AbortController();

  /** Abandons the request before, and gives the signal for the next. */
  next(): AbortSignal {
    this.controller.abort();
    this.controller = new AbortController();
    return this.controller.signal;
  }
}
