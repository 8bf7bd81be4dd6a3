"""The routers of Express, Hono and NestJS judge our routes."""

import json
import subprocess

import pytest

from tests.support.change import project
from tests.support.programs import TOOLS, lacking, need

MODULES = TOOLS / "npm/node_modules"


@pytest.fixture
def ask(tmp_path):
    """`ask(repo, package, file)` runs a file of the project, and gives the JSON that it prints."""

    def run(repo, package, file):
        if not (MODULES / package).exists():
            lacking(package)
        (tmp_path / "node_modules").symlink_to(MODULES.resolve())
        if (repo.root / "tsconfig.json").exists():
            subprocess.run([need("node"), need("tsc").resolve()], cwd=repo.root, check=True)
        ran = subprocess.run([need("node"), file], cwd=repo.root, capture_output=True)
        assert ran.returncode == 0, ran.stderr.decode()
        return sorted(json.loads(ran.stdout))

    return run


EXPRESS = project("""
    --- config.js
    module.exports = { api: process.env.API || "/api" };
    --- auth.js
    exports.signedIn = function (req, res, next) { next("in"); };
    exports.isAdmin = (req, res, next) => next("admin");
    --- users/controller.js
    const { count } = require("../services");
    const controller = {
      list(req, res) { res.json(count.total()); },
      show: (req, res) => res.json("one"),
    };
    module.exports = controller;
    --- services.js
    module.exports.count = require("./count");
    --- count.js
    function total() { return 10; }
    module.exports = { total };
    --- users/routes.js
    const router = require("express").Router();
    const users = require("./controller");
    const { signedIn } = require("../auth");
    router.get("/", users.list);
    router.use(signedIn);
    router.route("/:id").get(users.show).delete((req, res) => res.end("gone"));
    module.exports = router;
    --- health.js
    module.exports = function (app) {
      app.get(["/health", "/ready"], (req, res) => res.end());
    };
    --- app.js
    const express = require("express");
    const config = require("./config");
    const auth = require("./auth");
    const app = express();
    const api = new express.Router();
    const admin = express.Router();
    admin.post(`/reset`, function reset(req, res) { res.end(); });
    [{ path: "/users", routes: require("./users/routes") }, { path: "/admin", routes: admin }]
      .forEach((each) => { api.use(each.path, each.routes); });
    app.use(express.json());
    app.use("/api/admin", auth.isAdmin);
    app.use(config.api, api);
    require("./health")(app);
    app.get("env");
    new Map().get("/no/route", () => {});
    module.exports = app;
    --- test/table.js
    const { Router } = require("express");
    const { use } = Router.prototype;
    Router.prototype.use = function (path, ...handlers) {
      use.call(this, path, ...handlers);
      this.stack.at(-1).prefix = path;
      return this;
    };
    const walk = (router, prefix) => router.stack.flatMap(({ route, handle, prefix: inner }) => {
      if (!route) return handle.stack ? walk(handle, prefix + inner) : [];
      const paths = [route.path].flat().map((path) => (prefix + path).replace(/(.)\\/$/, "$1"));
      return Object.keys(route.methods).flatMap((m) => paths.map((p) => `${m.toUpperCase()} ${p}`));
    });
    console.log(JSON.stringify(walk(require("../app").router, "")));
""")


def test_express(make_repo, entry_points, ask, reached):
    repo = make_repo(EXPRESS)
    table = ask(repo, "express", "test/table.js")
    assert sorted(entry_points(repo)) == table
    assert len(table) == 6
    assert reached(repo, "count.js", "10", "11") == {"GET /api/users": "affected"}
    assert reached(repo, "users/routes.js", "gone", "") == {"DELETE /api/users/:id": "changed"}
    assert reached(repo, "auth.js", '"admin"', "") == {"POST /api/admin/reset": "affected"}
    behind = {"GET /api/users/:id", "DELETE /api/users/:id"}
    assert set(reached(repo, "auth.js", '"in"', "")) == behind


HONO = project("""
    --- package.json
    {"type": "module"}
    --- books.ts
    import { Hono } from "hono";
    const title = () => "Emma";
    export default new Hono<{ Variables: object }>()
      .get("/", (c) => c.json([title()]))
      .post((c) => c.json("made"))
      .on(["PUT", "PATCH"], "/:id", (c) => c.json("saved"));
    --- app.ts
    import { Hono } from "hono";
    import books from "./books.ts";
    const VERSION = "v1" as const;
    function staff(): Hono {
      const routes = new Hono().basePath("/staff");
      routes.delete("/:name", (c) => c.text("left"));
      return routes;
    }
    export const app = new Hono();
    const api = app.basePath(`/api/${VERSION}`);
    api.route("/books", books).route("/", staff());
    app.get("/", (c) => c.text(c.get("user")));
    --- test/table.js
    import { app } from "../app.ts";
    console.log(JSON.stringify(app.routes.map((each) => `${each.method} ${each.path}`)));
""")


def test_hono(make_repo, entry_points, ask, reached):
    repo = make_repo(HONO)
    table = ask(repo, "hono", "test/table.js")
    assert sorted(entry_points(repo)) == table
    assert len(table) == 6
    assert reached(repo, "books.ts", "Emma", "Persuasion") == {"GET /api/v1/books": "affected"}
    assert reached(repo, "books.ts", "made", "new") == {"POST /api/v1/books": "changed"}


NEST = project("""
    --- .gitignore
    dist
    --- package.json
    {"type": "module"}
    --- tsconfig.json
    {"compilerOptions": {"outDir": "dist", "rootDir": "src", "module": "nodenext", "noCheck": true,
      "target": "es2022", "experimentalDecorators": true, "emitDecoratorMetadata": true}}
    --- src/service.ts
    import { Injectable } from "@nestjs/common";
    @Injectable()
    export class Store {
      constructor() { this.size = 10; }
      size: number;
    }
    @Injectable()
    export class CatsService {
      constructor(private readonly store: Store) {}
      all() { return ["Tom"]; }
    }
    @Injectable()
    export class OwnerGuard { canActivate() { return true; } }
    export class NewCat { name = "unnamed"; }
    --- src/controllers.ts
    import { Body, Controller, Delete, Get, Post, UseGuards, Version } from "@nestjs/common";
    import { CatsService, NewCat, OwnerGuard } from "./service.js";
    const CATS = "cats";
    enum Paths { Stats = "stats" }
    @Controller(CATS)
    export class CatsController {
      constructor(private readonly cats: CatsService) {}
      @Get() list() { return this.cats.all(); }
      @Post(["", "new"])
      @Version("2")
      create(@Body() cat: NewCat) {}
      @UseGuards(OwnerGuard)
      @Delete(`:id`)
      remove() {}
    }
    @Controller({ path: Paths.Stats, version: "3" })
    export class StatsController { @Get("/daily") daily() {} }
    --- src/main.ts
    import "reflect-metadata";
    import { Module, VersioningType } from "@nestjs/common";
    import { NestFactory, RouterModule } from "@nestjs/core";
    import { CatsController, StatsController } from "./controllers.js";
    import { CatsService, Store } from "./service.js";
    @Module({ controllers: [StatsController] })
    class AdminModule {}
    @Module({
      imports: [AdminModule, RouterModule.register([{ path: "admin", module: AdminModule }])],
      controllers: [CatsController],
      providers: [CatsService, Store],
    })
    class AppModule {}
    const app = await NestFactory.create(AppModule, { logger: false });
    app.setGlobalPrefix("api", { exclude: ["cats/new"] });
    app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
    await app.init();
    const routes = app.getHttpAdapter().getInstance().router.stack.flatMap((l) => l.route ?? []);
    const ours = routes.filter((route) => Object.keys(route.methods).length === 1);
    const label = (route) => `${Object.keys(route.methods)[0].toUpperCase()} ${route.path}`;
    console.log(JSON.stringify(ours.map(label)));
""")


def test_nest(make_repo, entry_points, ask, reached):
    repo = make_repo(NEST)
    table = ask(repo, "@nestjs/core", "dist/main.js")
    assert sorted(entry_points(repo)) == table
    assert len(table) == 5
    edited = repo, "src/service.ts"
    assert set(reached(*edited, "Tom", "Kit")) == {"GET /api/v1/cats"}
    assert set(reached(*edited, "true", "false")) == {"DELETE /api/v1/cats/:id"}
    assert set(reached(*edited, "unnamed", "")) == {"POST /api/v2/cats", "POST /v2/cats/new"}
    assert set(reached(*edited, "10", "20")) == {each for each in table if "cats" in each}


def test_next(make_repo, entry_points, reached, sample):
    files, table = sample("next")
    repo = make_repo(files)
    assert sorted([*entry_points(repo), *entry_points(repo, "page")]) == table
    assert set(reached(repo, "src/app/(shop)/layout.tsx", "Shop", "Store")) == {"/items/[id]"}
    assert set(reached(repo, "src/app/colors.css", "red", "blue")) == {"/", "/items/[id]"}
    assert reached(repo, "src/prices.json", "5", "6") == {"GET /api/items": "affected"}
    assert set(reached(repo, "src/proxy.ts", "signed", "logged")) == {"/items/[id]"}
