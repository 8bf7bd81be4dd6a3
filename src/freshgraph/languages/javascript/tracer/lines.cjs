// From V8's coverage of one script to the source lines at which its functions start.
const { SourceMap } = require("node:module");
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");

const INLINE_MAP = /\/\/# sourceMappingURL=data:application\/json[^,]*base64,(\S+)\s*$/gm;
// V8's name for the code that sets the fields of a new instance.
const FIELDS = "<instance_members_initializer>";

// Where each function starts in `code`, in which V8's offsets count once `shift` is taken off.
function starts(code, functions, shift = 0) {
  const lineStarts = [0, ...[...code.matchAll(/\n/g)].map((match) => match.index + 1)];
  const places = [];
  for (const { functionName, ranges } of functions) {
    const offset = ranges[0].startOffset - shift;
    const line = lineStarts.findLastIndex((start) => start <= offset);
    // V8 also counts the script itself, and the function that a runner wraps around it.
    const isWrapper = line <= 0 && ranges[0].endOffset - shift >= code.trimEnd().length - 4;
    if (line >= 0 && !isWrapper) {
      const unrun = functionName === FIELDS ? "idleFields" : "idle";
      const state = ranges[0].count > 0 ? "ran" : unrun;
      places.push({ line, column: offset - lineStarts[line], state });
    }
  }
  return places;
}

function inlineMap(code) {
  const match = [...code.matchAll(INLINE_MAP)].pop();
  return match && JSON.parse(Buffer.from(match[1], "base64").toString());
}

// Without a source map, the code is the source itself.
function sourceLines(places, payload) {
  const map = payload && new SourceMap(payload);
  const lines = { ran: [], idle: [], idleFields: [] };
  for (const { line, column, state } of places) {
    const original = map ? originalLine(map, line, column) : line;
    if (original !== undefined) lines[state].push(original + 1);
  }
  return lines;
}

// A line that the compiler made up has no entry of its own, and would get an earlier line's.
function originalLine(map, line, column) {
  const entries = [map.findEntry(line, column), map.findEntry(line, Number.MAX_SAFE_INTEGER)];
  return entries.find((entry) => entry.generatedLine === line)?.originalLine;
}

// `scripts` has the result of `sourceLines` for each file, or is null if nothing can be told.
function report(file, outcome, seconds, isPartial, scripts) {
  const entry = { file, outcome, seconds, isPartial, scripts };
  appendFileSync(join(__dirname, "journal.jsonl"), `${JSON.stringify(entry)}\n`);
}

module.exports = { inlineMap, report, sourceLines, starts };
