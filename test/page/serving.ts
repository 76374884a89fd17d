import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll } from "@jest/globals";
import { COMMAND } from "../support/command.js";

const servers = [];
afterAll(() => stopServers());

export const stopServers = () => servers.forEach((server) => server.kill());

/** Serves the project's page, or whatever the command does, on a free port until the test file ends. Gives its address. */
export async function serve(folder, command = ["docs", "--serve"]) {
  const server = spawn(process.execPath, [COMMAND, ...command, "--port", "0"], { cwd: folder });
  servers.push(server);
  const [said] = await Promise.race([once(server.stdout, "data"), once(server.stderr, "data")]);
  const [address] = /http:\S+/.exec(String(said)) ?? [];
  if (!address) throw new Error(String(said));
  return address;
}
