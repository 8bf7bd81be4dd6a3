"""Config-based hooks, which git 2.54 and newer run beside whatever is in the hooks folder."""

from dataclasses import dataclass, field

from freshgraph.git import hooks as git
from freshgraph.git.repo import Repo
from freshgraph.hooks.scripts import HOOKS

FIRST_GIT = (2, 54)

# It holds no absolute path, so it survives a move of the repository. Git appends the arguments.
_COMMAND = (
    "script=$(git rev-parse --git-common-dir)/freshgraph/hooks/run.sh; "
    '[ ! -f "$script" ] || exec /bin/sh "$script" --from-config {event}'
)
_FALSE = ("false", "no", "off", "0", "")


@dataclass
class ConfigHook:
    command: str = ""
    events: list[str] = field(default_factory=list)
    enabled: bool = True


def read(repo: Repo) -> dict[str, ConfigHook]:
    """Everyone's config-based hooks, by name. An event's own `enabled` is under its name."""
    hooks: dict[str, ConfigHook] = {}
    for setting in git.hook_settings(repo):
        name, _, key = setting.key.removeprefix("hook.").rpartition(".")
        hook = hooks.setdefault(name, ConfigHook())
        if key == "command":
            hook.command = setting.value
        elif key == "enabled":
            hook.enabled = setting.value.lower() not in _FALSE
        elif key == "event" and setting.value:
            hook.events.append(setting.value)
        elif key == "event":  # an empty value resets the list
            hook.events.clear()
    return hooks


def missing(hooks: dict[str, ConfigHook]) -> list[str]:
    """The events for which our hook is absent or has been changed."""
    events = []
    for event in HOOKS:
        hook = hooks.get(_name(event), ConfigHook())
        if hook.command != _COMMAND.format(event=event) or event not in hook.events:
            events.append(event)
    return events


def disabled(hooks: dict[str, ConfigHook]) -> list[str]:
    """The settings with which the user has turned a hook of ours off."""
    names = [*map(_name, HOOKS), *HOOKS]
    return [f"hook.{name}.enabled" for name in names if name in hooks and not hooks[name].enabled]


def install(repo: Repo) -> None:
    # One hook for each event, because git does not tell a command which event it runs for.
    for event in missing(read(repo)):
        section = f"hook.{_name(event)}"
        git.set_local(repo, f"{section}.command", _COMMAND.format(event=event))
        # One hook without this would make git run all of the user's one after the other.
        git.set_local(repo, f"{section}.parallel", "true")
        # Last, since git refuses to run the hooks of an event while one has no command.
        git.set_local(repo, f"{section}.event", event)


def remove(repo: Repo) -> None:
    for name in read(repo).keys() & map(_name, HOOKS):
        git.remove_section(repo, f"hook.{name}")


def _name(event: str) -> str:
    return f"freshgraph-{event}"
