"""A stand-in for `gitnexus`, with the shapes of reply that version 1.6.12 gives.

tests/companions/test_gitnexus.py holds it and the real program to the same assertions.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(sys.argv[0]).parent
MODE = (HERE / "mode").read_text() if (HERE / "mode").exists() else ""
INPUTS = {
    "query": {"search_query", "limit", "repo"},
    "context": {"name", "uid", "file_path", "repo"},
    "impact": {"target", "direction", "maxDepth", "includeTests", "file_path", "repo"},
    "cypher": {"statement", "params", "repo"},
    "detect_changes": {"scope", "base_ref", "repo"},
    "list_repos": set(),
}


def log(**entry):
    with (HERE / "calls").open("a") as file:
        file.write(json.dumps({"pid": os.getpid(), **entry}) + "\n")


def git(*args):
    return subprocess.run(["git", *args], capture_output=True, text=True).stdout.strip()


def storage():
    return Path(os.environ.get("GITNEXUS_STORAGE_PATH", ".gitnexus"))


def analyze():
    if MODE == "fail":
        sys.exit("Analysis failed: out of memory")
    if "--index-only" not in sys.argv:
        Path("AGENTS.md").write_text("Use GitNexus.\n")
    storage().mkdir(exist_ok=True)
    (storage() / "meta.json").write_text(json.dumps({"lastCommit": git("rev-parse", "HEAD")}))
    print('{"level":40,"name":"gitnexus"}\n\x1b[2K  Repository indexed successfully (0.1s)')


def status():
    if MODE == "fail":
        sys.exit("Cannot open the index")
    indexed = json.loads((storage() / "meta.json").read_text())["lastCommit"]
    fresh = indexed == git("rev-parse", "HEAD") and not git("status", "--porcelain")
    print(json.dumps({"schemaVersion": 1, "status": "up-to-date" if fresh else "stale"}))


def symbols(word, arguments):
    hits = [line.split(":")[0] for line in git("grep", "-w", word).splitlines()]
    return [path for path in hits if arguments.get("file_path", path) == path]


def answer(tool, arguments):
    if tool == "list_repos":
        return {"repositories": [{"name": Path.cwd().name, "path": str(Path.cwd())}]}
    if tool == "query":
        return {"processes": [], "process_symbols": [], "definitions": []}
    if tool == "detect_changes":
        return {"summary": {"changed_count": len(git("diff", "--name-only").split())}}
    if tool == "cypher":
        if arguments["statement"].startswith("MATCH"):
            return {"markdown": "| n.name |\n| --- |\n| A |", "row_count": 1}
        return {"error": "Prepare failed: Parser exception: mismatched input"}
    name = arguments.get("name") or arguments["target"]
    found = symbols(f"def {name}", arguments)
    if not found:
        return {"error": f"{'Symbol' if tool == 'context' else 'Target'} '{name}' not found"}
    if len(found) > 1:
        uids = [{"uid": f"Function:{path}:{name}"} for path in found]
        return {"status": "ambiguous", "candidates": uids}
    symbol, users = {"name": name, "filePath": found[0]}, sorted(set(symbols(name, {})) - {*found})
    if tool == "impact":
        return {"target": symbol, "direction": arguments["direction"], "impactedCount": len(users)}
    calls = [{"name": Path(path).stem, "filePath": path} for path in users]
    return {"status": "found", "symbol": symbol, "incoming": {"calls": calls}}


def call(name, arguments):
    log(tool=name, arguments=arguments)
    assert arguments.keys() <= INPUTS[name]
    if MODE == "die":
        sys.exit(1)
    if MODE == "hang":
        time.sleep(60)
    if not Path(arguments.get("repo", ".")).is_dir():
        text = f'Error: Repository "{arguments["repo"]}" not found. Available: repo'
        return {"content": [{"type": "text", "text": text}], "isError": True}
    text = json.dumps(answer(name, arguments), indent=2) + "\n\n---\n**Next:** use impact()."
    return {"content": [{"type": "text", "text": "Sorry." if MODE == "prose" else text}]}


def mcp():
    print("starting", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
            result = call(**request["params"]) if request["method"] == "tools/call" else hello
            print(json.dumps({"result": result, "jsonrpc": "2.0", "id": request["id"]}), flush=True)


log(argv=sys.argv[1:], offline=os.environ.get("GITNEXUS_LBUG_EXTENSION_INSTALL"))
commands = {"analyze": analyze, "status": status, "mcp": mcp, "--version": lambda: print("1.6.12")}
commands[sys.argv[1]]()
