"""The routes of Go, Rust and Java.

Spring judges ours here. The samples of Go hold a table, which `test_sample_tables.py` checks
against the real router.
"""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.change import project
from tests.support.programs import lacking, need


@pytest.mark.parametrize(
    ("name", "edit", "labels"),
    [
        ("gin", ("users/routes.go", "10", "11"), {"GET /api/v1/users"}),
        ("gin", ("main.go", '"role"', '"rank"'), {"POST /api/v1/admin/reset/"}),
        ("chi", ("main.go", '"page"', '"leaf"'), {"GET /items/"}),
        ("chi", ("main.go", "204", "200"), {"DELETE /items/{id}/"}),
        ("net_http", ("main.go", '"user"', '"who"'), {"GET /api/items/{id}", "POST /api/items"}),
    ],
)
def test_go(make_repo, entry_points, reached, sample, name, edit, labels):
    files, table = sample(name)
    repo = make_repo(files)
    assert sorted(entry_points(repo)) == table
    assert set(reached(repo, *edit)) == labels


AXUM = project("""
    --- Cargo.toml
    [package]
    name = "shop"
    [dependencies]
    axum = "0.8"
    --- src/users.rs
    use axum::routing::get;
    use axum::{middleware, Router};
    async fn list() -> &'static str { "all" }
    async fn show() {}
    async fn remove() {}
    pub fn routes() -> Router<()> {
        Router::new()
            .route("/{id}", get(show).delete(self::remove))
            .layer(middleware::from_fn(super::signed_in))
            .route("/", get(list))
    }
    --- src/main.rs
    use axum::*;
    mod users;
    const VERSION: &str = "v1";
    async fn signed_in() -> u8 { 1 }
    fn health(router: Router) -> Router {
        router.route("/health", axum::routing::any(|| async { "well" }))
    }
    fn main() {
        let api = Router::new().nest("/users", users::routes());
        let app = Router::<()>::new().nest(&format!("/api/{VERSION}"), api).with_state(());
        let _ = app.merge(health(Router::new()));
    }
    #[cfg(test)]
    mod tests {
        #[test]
        fn serves() { axum::Router::new().route("/test", axum::routing::get(|| async {})); }
    }
""")


def test_axum(make_repo, entry_points, reached):
    repo = make_repo(AXUM)
    assert entry_points(repo) == {
        "ANY /health": "health",
        "GET /api/v1/users": "list",
        "GET /api/v1/users/{id}": "show",
        "DELETE /api/v1/users/{id}": "remove",
    }
    behind = {"GET /api/v1/users/{id}", "DELETE /api/v1/users/{id}"}
    assert set(reached(repo, "src/main.rs", "{ 1 }", "{ 2 }")) == behind
    assert reached(repo, "src/main.rs", "well", "ill") == {"ANY /health": "changed"}


SPRING = project("""
    --- src/main/java/shop/Paths.java
    package shop;
    class Paths { static final String API = "/api"; static final String ITEMS = API + "/items"; }
    --- src/main/java/shop/Prices.java
    package shop;
    interface Prices { int of(String id); }
    --- src/main/java/shop/ListPrices.java
    package shop;
    import org.springframework.stereotype.Service;
    @Service
    class ListPrices implements Prices {
        ListPrices() { System.getenv("PRICES"); }
        public int of(String id) { return 5; }
    }
    --- src/main/java/shop/Item.java
    package shop;
    class Item { String name = "unnamed"; }
    --- src/main/java/shop/Items.java
    package shop;
    import org.springframework.web.bind.annotation.*;
    @RestController
    @RequestMapping(value = Paths.ITEMS, produces = "application/json")
    class Items {
        private final Prices prices;
        Items(Prices prices) { this.prices = prices; }
        @GetMapping({"/{id}/price", "{id}/cost"})
        int price(@PathVariable String id) { return prices.of(id); }
        @RequestMapping(method = {RequestMethod.POST, RequestMethod.PUT})
        void save(@RequestBody Item item) {}
    }
    --- src/main/java/shop/StatusApi.java
    package shop;
    import org.springframework.web.bind.annotation.RequestMapping;
    @RequestMapping("status")
    interface StatusApi { @RequestMapping(path = "/") String status(); }
    --- src/main/java/shop/Status.java
    package shop;
    import org.springframework.stereotype.Controller;
    @Controller
    class Status implements StatusApi { public String status() { return "up"; } }
    --- src/test/java/shop/Table.java
    package shop;
    import org.springframework.context.support.StaticApplicationContext;
    import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
    class Table {
        public static void main(String[] arguments) {
            var context = new StaticApplicationContext();
            context.getBeanFactory().registerSingleton("items", new Items(new ListPrices()));
            context.getBeanFactory().registerSingleton("status", new Status());
            var mapping = new RequestMappingHandlerMapping();
            mapping.setApplicationContext(context);
            mapping.afterPropertiesSet();
            for (var route : mapping.getHandlerMethods().keySet()) {
                var methods = route.getMethodsCondition().getMethods();
                for (var path : route.getPatternsCondition().getPatterns()) {
                    if (methods.isEmpty()) System.out.println("ANY " + path);
                    for (var method : methods) System.out.println(method + " " + path);
                }
            }
        }
    }
""")


def test_spring(make_repo, entry_points, reached):
    repo = make_repo(SPRING)
    ours = entry_points(repo)
    assert ours["ANY /status/"] == "Status.status"
    prices, items = "src/main/java/shop/ListPrices.java", "src/main/java/shop/Item.java"
    assert set(reached(repo, prices, "5", "6")) == {each for each in ours if "{id}" in each}
    assert set(reached(repo, prices, "PRICES", "COSTS")) == ours.keys() - {"ANY /status/"}
    assert set(reached(repo, items, "unnamed", "")) == {"POST /api/items", "PUT /api/items"}
    assert sorted(ours) == springs_table(repo)


def springs_table(repo):
    jars = Path("/usr/share/java")
    if not (jars / "spring3-web.servlet.jar").exists():
        lacking("Debian's libspring-web-servlet-java and libservlet-api-java")
    others = [jars / "servlet-api.jar", jars / "commons-logging.jar", "out"]
    path = os.pathsep.join(map(str, [*jars.glob("spring3-*-3.x.jar"), *others]))
    compiler = [need("javac"), "-proc:none", "-cp", path, "-d", "out", *SPRING]
    subprocess.run(compiler, cwd=repo.root, check=True)
    printed = subprocess.check_output([need("java"), "-cp", path, "shop.Table"], cwd=repo.root)
    return sorted(printed.decode().splitlines())
