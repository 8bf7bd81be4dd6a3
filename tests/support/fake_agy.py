"""A stand-in for `agy`. The file `mode` beside it picks a way to misbehave."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(sys.argv[0]).parent
MODE = (HERE / "mode").read_text() if (HERE / "mode").exists() else ""
ARGS = sys.argv[1:]
FLAGS = (
    "--model --mode --sandbox --new-project --disable-slash-commands --output-format"
    " --json-schema --log-file --print-timeout --add-dir"
)


def write():
    schema = json.loads(Path(ARGS[ARGS.index("--json-schema") + 1]).read_text())
    prose = "word " * 20_000 if MODE == "long" else "The finished text."
    answer = {"prose": prose, "notes": ["One doubt."]}
    if "reader" in schema["properties"]:
        answer = {"reader": "A busy reviewer."}
    if MODE == "hang":
        grandchild = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        (HERE / "grandchild").write_text(str(grandchild.pid))
        time.sleep(60)
    while MODE == "flood":
        sys.stdout.write("x" * 1_000_000)
    envelope = {"status": "SUCCESS", "conversation_id": f"c{os.getpid()}", "usage": {"tokens": 9}}
    envelope |= {
        "fenced": {"response": f"```json\n{json.dumps(answer)}\n```"},
        "structured": {"response": "Done.", "structured_output": answer},
        "empty": {"response": ""},
        "malformed": {"response": '{"prose": '},
        "blank": {"response": '{"prose": " ", "reader": " "}'},
        "error": {"status": "ERROR", "error": "quota exhausted"},
    }.get(MODE, {"response": json.dumps(answer)})
    print({"silent": "", "garbage": "Hello!"}.get(MODE, json.dumps(envelope)))


files = {
    path.as_posix(): [path.read_text(errors="replace"), path.stat().st_mode & 0o222]
    for path in Path().rglob("*")
    if path.is_file()
}
with (HERE / "calls").open("a") as log:
    seen = {"argv": ARGS, "cwd": os.getcwd(), "files": files, "stdin": sys.stdin.read()}
    log.write(json.dumps(seen) + "\n")
if ARGS == ["--version"]:
    print({"old": "agy 1.1.9", "broken": "oops"}.get(MODE, "agy 1.1.13"))
elif ARGS == ["--help"]:
    print(FLAGS.replace("--sandbox", "") if MODE == "old" else FLAGS, file=sys.stderr)
elif ARGS == ["models"]:
    if MODE == "broken":
        sys.exit("not signed in")
    print("Fetching models\ngemini-3.7-flash-high\tGemini Flash\ngemini-3.7-pro\tGemini Pro")
else:
    write()
