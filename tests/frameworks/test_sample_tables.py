"""Gin, chi, net/http and Next.js list the routes that the other tests expect of their samples."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import TOOLS, lacking, need

DEBIAN_GOPATH = Path("/usr/share/gocode")


def output_of(command, folder, **env):
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, **env}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("name", "package"),
    [("gin", "github.com/gin-gonic/gin"), ("chi", "github.com/go-chi/chi"), ("net_http", None)],
)
def test_the_routers_of_go(make_repo, sample, tmp_path, name, package):
    if package and not (DEBIAN_GOPATH / "src" / package).exists():
        lacking(f"Debian's package of {package}")
    go = TOOLS / "go/bin/go"
    files, table = sample(name)
    (tmp_path / "src").mkdir()
    listed = output_of(
        [go if go.exists() else need("go"), "run", "-tags=nomsgpack", "."],
        make_repo(files, "src/shop").root,
        GO111MODULE="off" if package else "on",  # Debian's packages are no modules
        GOPATH=f"{tmp_path}{os.pathsep}{DEBIAN_GOPATH}",
        GOCACHE=str(TOOLS / "cache/go"),
        GOPROXY="off",
        GOTOOLCHAIN="local",
        CGO_ENABLED="0",
    )
    assert sorted(listed.splitlines()) == table


def test_next(make_repo, sample):
    """The types that it generates for its routes have no methods, and leave out `pages/api`."""
    files, table = sample("next")
    root = make_repo(files).root
    (root / "node_modules").symlink_to(need("next").parents[1], target_is_directory=True)
    command = [need("node"), root / "node_modules/next/dist/bin/next", "typegen"]
    output_of(command, root, NEXT_TELEMETRY_DISABLED="1", CI="1")  # or it installs what it lacks
    types = (root / ".next/types/routes.d.ts").read_text("utf-8")
    unions = re.findall(r"(?m)^type (?:App|AppRouteHandler|Page|PageApi)Routes = (.*)", types)
    paths = {label.rpartition(" ")[2] for label in table if not label.startswith("ANY ")}
    assert sorted(re.findall(r'"([^"]*)"', " ".join(unions))) == sorted(paths)
