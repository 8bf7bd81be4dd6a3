"""What `tests --run` records under Vitest and Jest."""

import pytest

from tests.support.change import project, replace
from tests.support.programs import TOOLS, need

LIBRARY = """
    // A comment, and code that the compiler removes, move the lines below.
    function left(){0} {{
      return "left";
    }}

    const right = (){0} => "right";

    class Picker {{
      pick(side) {{
        return side ? left() : right();
      }}

      later() {{
        return () => left();
      }}
    }}

    class Counter {{
      first = 0;

      static describe() {{
        return "counter";
      }}

      count() {{
        return ++this.first;
      }}

      last = 0;
    }}
"""
VITEST = project(f"""
    --- package.json
    {{"devDependencies": {{"vitest": "*"}}}}
    --- vitest.config.mjs
    export default {{ test: {{ globals: true, exclude: ["kept-out/**", "node_modules/**"] }} }};
    --- lib.ts
    interface Side {{
      name: string;
    }}
    {LIBRARY.format(": string")}
    export {{ Counter, Picker }};
    --- left.test.ts
    import {{ Counter, Picker }} from "./lib";
    test("left", () => {{ new Picker().pick(true); new Counter().count(); }});
    --- right.test.ts
    import {{ Counter, Picker }} from "./lib";
    test("right", () => {{ new Picker().pick(false); Counter.describe(); }});
""")
JEST = project(f"""
    --- package.json
    {{"jest": {{"testPathIgnorePatterns": ["kept-out", "node_modules"]}}}}
    --- lib.js
    {LIBRARY.format("")}
    module.exports = {{ Counter, Picker }};
    --- left.test.js
    const {{ Counter, Picker }} = require("./lib");
    test("left", () => {{ new Picker().pick(true); new Counter().count(); }});
    --- right.test.js
    const {{ Counter, Picker }} = require("./lib");
    test("right", () => {{ new Picker().pick(false); Counter.describe(); }});
""")


@pytest.mark.parametrize(
    ("runner", "files"), [("vitest", VITEST), ("jest", JEST)], ids=["vitest", "jest"]
)
def test_each_file_is_selected_for_the_functions_that_it_ran(cli, chosen, make_repo, runner, files):
    need(runner)
    repo = make_repo(files | {".gitignore": "node_modules\n", "kept-out/a.test.js": ""})
    (repo.root / "node_modules").symlink_to(TOOLS / "npm/node_modules")
    left, right = (path for path in files if ".test." in path)
    assert chosen(repo, "left") == {left, right}

    ran = cli(repo, "tests", "--all", "--run", "--json", code=2).json
    assert [row["path"] for row in ran["not_run"]] == ["kept-out/a.test.js"]
    found = {name: chosen(repo, name) for name in ("left", "right", "pick")}
    assert found == {"left": {left}, "right": {right}, "pick": {left, right}}
    assert (chosen(repo, "count"), chosen(repo, "describe")) == ({left}, {right})
    assert repo.git("status", "--porcelain") == ""
    replace(repo, next(path for path in files if "lib" in path), "=> left()", "=> 1")
    assert chosen(repo) == set()
