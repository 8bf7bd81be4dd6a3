// A Jest reporter that writes down which functions each test file ran, from Jest's V8 coverage.
const { readFileSync } = require("node:fs");
const { inlineMap, report, sourceLines, starts } = require("./lines.cjs");

module.exports = class {
  constructor(config) {
    this.isPartial = Boolean(config.testNamePattern);
  }

  onTestResult(_test, result) {
    const scripts = [];
    for (const { codeTransformResult: compiled, result: script } of result.v8Coverage ?? []) {
      const code = compiled?.code ?? readFileSync(script.url, "utf8");
      const map = inlineMap(code);
      if (map || !compiled || compiled.code === compiled.originalCode) {
        const places = starts(code, script.functions, compiled?.wrapperLength);
        scripts.push({ file: script.url, ...sourceLines(places, map) });
      }
    }
    const hasFailed = result.numFailingTests || result.testExecError;
    const outcome = hasFailed ? "failed" : result.numPassingTests ? "passed" : "unknown";
    const seconds = (result.perfStats.end - result.perfStats.start) / 1000;
    report(result.testFilePath, outcome, seconds, this.isPartial, scripts);
  }
};
