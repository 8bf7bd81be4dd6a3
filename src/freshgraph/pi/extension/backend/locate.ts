// Finding the freshgraph command.

import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

export type Command = readonly [program: string, ...args: string[]];

const PROGRAM = process.platform === "win32" ? "freshgraph.exe" : "freshgraph";

/** By FRESHGRAPH_PATH, then the command recorded at install, then PATH. */
export function locate(home: string): Command {
  const named = process.env.FRESHGRAPH_PATH?.replace(/^~(?=[/\\])/, homedir);
  if (named) {
    if (isProgram(named)) return [named];
    throw new Error(
      `FRESHGRAPH_PATH is ${named}, which is not a program. ` +
        "Set it to the full path of the freshgraph command, or unset it.",
    );
  }
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, PROGRAM));
  const candidates = [recorded(home), ...onPath.map((program): Command => [program])];
  const found = candidates.find((command) => command && isProgram(command[0]));
  if (found) return found;
  throw new Error(
    "The freshgraph command was not found. " +
      "Install freshgraph and put it on PATH, or set FRESHGRAPH_PATH to it.",
  );
}

function recorded(home: string): Command | undefined {
  try {
    const [program, ...args] = JSON.parse(readFileSync(join(home, "install.json"), "utf8")).command;
    return [String(program), ...args.map(String)];
  } catch {
    return undefined; // `pi install` leaves no record
  }
}

/** A relative path would let the project supply the program. */
function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}
