"""Stand-ins for the third-party actions in `action.yml`. Each keeps its files in $STORAGE."""

import yaml

# Inputs, outputs and script, by action. An input reaches the script as a variable, IN_<NAME>.
STAND_INS = {
    "actions/setup-python": (
        "python-version update-environment",
        "python-path",
        'test "$IN_UPDATE_ENVIRONMENT" = false; echo "python-path=$BASE_PYTHON" >>"$GITHUB_OUTPUT"',
    ),
    "actions/cache/restore": (
        "path key restore-keys",
        "cache-hit",
        """for found in "$STORAGE/$IN_RESTORE_KEYS"*; do
             if test -d "$found"; then cp -R "$found" "$IN_PATH"; break; fi
           done""",
    ),
    "actions/cache/save": ("path key", "", 'cp -R "$IN_PATH" "$STORAGE/$IN_KEY"'),
    "actions/upload-artifact": (
        "name path overwrite",
        "",
        'rm -rf "${STORAGE:?}/$IN_NAME"; cp -R "$IN_PATH" "$STORAGE/$IN_NAME"',
    ),
    "actions/download-artifact": (
        "name path run-id github-token",
        "",
        'test "$IN_RUN_ID" = 11; cp -R "$STORAGE/$IN_NAME" "$IN_PATH"',
    ),
}


def install(action_file, folder):
    """Write a stand-in for each `uses:`. Returns the flags that make act take them."""
    repositories = {}
    for step in yaml.safe_load(action_file.read_bytes())["runs"]["steps"]:
        name, _, commit = step.get("uses", "").partition("@")
        if name:
            (folder / name).mkdir(parents=True)
            (folder / name / "action.yml").write_text(yaml.safe_dump(_action(*STAND_INS[name])))
            repository = "/".join(name.split("/")[:2])
            repositories[f"{repository}@{commit}"] = folder / repository
    return [f"--local-repository={name}={path}" for name, path in repositories.items()]


def _action(inputs, outputs, script):
    env = {f"IN_{n.upper().replace('-', '_')}": f"${{{{ inputs.{n} }}}}" for n in inputs.split()}
    step = {"id": "it", "shell": "bash", "env": env, "run": script}
    return {
        "name": "Stand-in",
        "description": "Stand-in",
        "inputs": {name: {"description": name} for name in inputs.split()},
        "outputs": {
            name: {"description": name, "value": f"${{{{ steps.it.outputs.{name} }}}}"}
            for name in outputs.split()
        },
        "runs": {"using": "composite", "steps": [step]},
    }
