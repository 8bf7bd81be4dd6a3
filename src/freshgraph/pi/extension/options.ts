// The options of a slash command, which are the parameters of its tool.

import type { Json } from "./backend/wire.ts";
import type { Tool } from "./tools/define.ts";

interface Parsed {
  /** Nothing if an option lacks its value, or has one of the wrong type. */
  options?: Json;
  rest: string[];
}

/** Takes `--name`, `--name value` and `--name=value` out of the words. */
export function parse({ parameters }: Tool, words: string[]): Parsed {
  const schemas = parameters.properties as Record<string, { type?: string } | undefined>;
  const options: Json = {};
  const rest: string[] = [];
  const queue = [...words];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const [, name = "", attached] = word.match(/^--(\w+)(?:=(.*))?$/) ?? [];
    const type = schemas[name]?.type;
    if (type === "boolean" && attached === undefined) {
      options[name] = true;
    } else if (type === "string" || type === "integer") {
      const value = attached ?? queue.shift();
      if (!value || (type === "integer" && !/^\d+$/.test(value))) return { rest };
      options[name] = type === "integer" ? Number(value) : value;
    } else {
      rest.push(word);
    }
  }
  return { options, rest };
}
