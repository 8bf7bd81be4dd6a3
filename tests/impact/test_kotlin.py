"""Kotlin in a report: dependents, the public API, routes and the command that runs its tests."""

from tests.support.change import dependents, project, replace

APP = """
    --- settings.gradle.kts
    include("shop")
    --- shop/build.gradle.kts
    --- shop/src/main/kotlin/Meter.kt
    package shop
    interface Meter { fun read(): Int }
    class Dial(internal val scale: Int) : Meter {
        val unit: String get() = "kWh"
        override fun read() = 1
    }
    fun Dial.label() = "dial"
    --- shop/src/main/kotlin/Bills.kt
    package shop
    import org.springframework.web.bind.annotation.*
    @RestController
    @RequestMapping("/bills")
    class Bills(private val meter: Meter) {
        @GetMapping(path = ["/{id}"])
        fun due(@PathVariable id: Int) = meter.read() * 2
        @PostMapping("/labels")
        fun labels(all: List<Dial>) = all.map { it.label() }
    }
    --- shop/src/main/java/shop/Report.java
    package shop;
    class Report { String unit(Dial dial) { return dial.getUnit(); } }
    --- shop/src/test/kotlin/Checks.kt
    package shop
    class DialTest { @Test fun `reads one`() { Dial(1).read() } }
"""
METER = "shop/src/main/kotlin/Meter.kt"


def report_after(cli, make_repo, *edits):
    repo = make_repo(project(APP))
    for old, new in edits:
        replace(repo, METER, old, new)
    return cli(repo, "affected", "--json").json


def test_dependents_through_an_interface_an_extension_and_a_getter(cli, make_repo):
    report = report_after(cli, make_repo, ("= 1", "= 2"), ("kWh", "Wh"), ('"dial"', '"face"'))
    assert {name for _, name in dependents(report)} >= {"Bills.due", "Bills.labels", "Report.unit"}
    assert {each["label"] for each in report["entry_points"]} == {
        "GET /bills/{id}",
        "POST /bills/labels",
    }
    assert report["levels"] == {"kotlin": "full"}


def test_what_is_internal_is_not_public(cli, make_repo):
    report = report_after(
        cli, make_repo, ("scale: Int", "scale: Long"), ("label()", "label(n: Int = 1)")
    )
    public = {row["name"]: row["public"] for row in report["changed"]}
    assert public == {"Dial.Dial": True, "Dial.scale": False, "label": True}


def test_gradle_is_given_the_class_and_not_the_file(cli, make_repo):
    repo = make_repo(project(APP))
    replace(repo, METER, "= 1", "= 2")
    assert "gradle -p shop test --tests shop.DialTest" in cli(repo, "tests", "--command").out


def test_a_spec_that_all_targets_share(cli, make_repo):
    spec = """
        package shop
        import io.kotest.core.spec.style.StringSpec
        class DialSpec : StringSpec({ "reads" { Dial(1).read() } })
    """
    repo = make_repo({**project(APP), "shop/src/commonTest/kotlin/specs.kt": spec})
    replace(repo, METER, "= 1", "= 2")
    assert "gradle -p shop jvmTest --tests shop.DialSpec" in cli(repo, "tests", "--command").out
