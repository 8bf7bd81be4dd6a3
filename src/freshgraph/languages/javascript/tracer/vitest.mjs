// A coverage provider for Vitest that writes down which functions each test file ran.
// It asks V8 as Vitest's own provider does, so no package has to be installed for it.
import { readFileSync } from "node:fs";
import { Session } from "node:inspector";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

// Vitest compiles this file, so it is told where its neighbour lies.
const helper = process.env.FRESHGRAPH_TRACE_HELPER;
const { inlineMap, report, sourceLines, starts } = createRequire(helper)(helper);
// Vitest loads this module anew between the start and the end of a test file.
const SESSION = Symbol.for("freshgraph.session");

// In the tests' own thread the inspector answers at once.
function post(method, parameters) {
  let answer;
  process[SESSION].post(method, parameters, (_error, result) => {
    answer = result;
  });
  return answer;
}

function scriptsSeen() {
  if (!process[SESSION]) return null;
  const scripts = [];
  const { result } = post("Profiler.takePreciseCoverage");
  post("Debugger.enable");
  for (const { url, scriptId, functions } of result) {
    if (!url.startsWith("file:") || url.includes("/node_modules/")) continue;
    const file = fileURLToPath(url);
    const code = post("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
    const places = starts(code, functions);
    const map = inlineMap(code);
    if (map || code === textOf(file)) {
      scripts.push({ file, ...sourceLines(places, map) });
    } else {
      const line = places.at(-1)?.line ?? 0;
      scripts.push({ file, places, sample: { line, text: code.split("\n")[line] } });
    }
  }
  post("Debugger.disable");
  return scripts;
}

function textOf(file) {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return null;
  }
}

// Newer versions keep source maps in the main process. A script is left out if the code there is
// not what ran.
async function withLines(scripts, environment) {
  const mapped = [];
  for (const { places, sample, ...script } of scripts) {
    const compiled = places && (await environment?.transformRequest(script.file).catch(() => null));
    const line = compiled?.code.split("\n")[sample.line];
    if (!places) mapped.push(script);
    else if (line && sample.text.endsWith(line) && compiled.map?.mappings) {
      mapped.push({ ...script, ...sourceLines(places, compiled.map) });
    }
  }
  return mapped;
}

function testsIn(task) {
  return task.tasks ? task.tasks.flatMap(testsIn) : [task];
}

function outcomeOf(file) {
  if (file.result?.state === "fail") return "failed";
  const tests = testsIn(file);
  const isCutShort = tests.some((test) => test.mode === "run" && !test.result);
  return !isCutShort && tests.some((test) => test.result?.state === "pass") ? "passed" : "unknown";
}

class Provider {
  name = "freshgraph";
  runs = [];

  initialize(vitest) {
    this.vitest = vitest;
    this.version = vitest.version;
    this.options = { ...vitest.config.coverage, reportOnFailure: true };
  }

  resolveOptions() {
    return this.options;
  }

  clean() {}

  onAfterSuiteRun(run) {
    this.runs.push(run);
  }

  async generateCoverage() {
    for (const file of this.vitest.state.getFiles()) {
      const runs = this.runs.filter(
        (run) =>
          (run.projectName || "") === (file.projectName || "") &&
          run.testFiles?.length === 1 &&
          run.testFiles[0] === file.name,
      );
      // Without isolation, a module that one file loaded serves the next ones too.
      const project = this.vitest.projects.find((it) => (it.name || "") === (file.projectName || ""));
      const settings = [project?.config, ...Object.values(project?.config.poolOptions ?? {})];
      const isIsolated = settings.every((each) => each?.isolate !== false);
      const seen = isIsolated && runs.length === 1 && runs[0].coverage;
      const environments = project?.vite?.environments ?? {};
      const scripts = seen ? await withLines(seen, environments[runs[0].environment]) : null;
      const seconds = ((file.result?.duration ?? 0) + (file.collectDuration ?? 0)) / 1000;
      const isPartial = Boolean(this.vitest.config.testNamePattern);
      report(file.filepath, outcomeOf(file), seconds, isPartial, scripts);
    }
  }

  reportCoverage() {}
}

export default {
  getProvider: () => new Provider(),
  startCoverage() {
    if (process[SESSION]) return;
    Object.defineProperty(process, SESSION, { value: new Session() });
    process[SESSION].connect();
    post("Profiler.enable");
    post("Profiler.startPreciseCoverage", { callCount: true, detailed: false });
  },
  takeCoverage: scriptsSeen,
  stopCoverage() {},
};
