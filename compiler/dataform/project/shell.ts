// What the shell's variables say of environments: which one is meant, and who the developer is. In an environment's
// settings, ${user} stands for the developer, so that one entry gives each of a team their own tables.

import { UserError } from "../../base/diagnostic.js";
import { isRecord } from "../../base/validate.js";

export const environmentInShell = (): string | undefined => process.env.SQLXC_ENV || undefined;

export const USER_PLACEHOLDER = "${user}";

/** The settings with the developer's name filled into every text, at any depth. */
export function withUserName<T>(settings: T): T {
  if (typeof settings === "string") return settings.replaceAll(USER_PLACEHOLDER, userName) as T;
  if (!isRecord(settings)) return settings;
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, withUserName(value)])) as T;
}

/** Fit for a dataset's name. A name in other letters is refused, since two such could come out the same. */
function userName(): string {
  const { SQLXC_USER, USER, LOGNAME, USERNAME } = process.env;
  const login = SQLXC_USER || USER || LOGNAME || USERNAME || "";
  const name = login
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\p{L}\p{N}]/gu, "_")
    .toLowerCase();
  if (/^\w+$/.test(name)) return name;
  throw new UserError({
    code: "no-user-name",
    message: login
      ? `The user name "${login}" cannot be part of a dataset's name.`
      : `The environment has ${USER_PLACEHOLDER} in its settings, but no user name is known.`,
    hint: "Set SQLXC_USER to a name of Latin letters, digits and underscores.",
  });
}
