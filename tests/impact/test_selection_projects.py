"""The safe set in basic languages: the tests of the projects that a change can reach."""

import pytest

from tests.support.change import mutate, project, selected

# Changing EDIT selects the files with `yes` in their name.
CASES = {
    "a chain of project references": """
        --- src/core/build.sbt
        --- src/core/Money.scala
        class Money { val unit = "EDIT" }
        --- src/shop/build.sbt
        dependsOn(RootProject(file("../core")))
        --- src/mail/build.sbt
        --- src/mail/Sender.scala
        --- shop-tests/build.sbt
        dependsOn(RootProject(file("../src/shop")))
        --- shop-tests/yesTests.scala
        --- mail-tests/build.sbt
        dependsOn(RootProject(file("../src/mail")))
        --- mail-tests/SenderTests.scala
        --- outside-tests/build.sbt
        --- outside-tests/Client.scala
        --- outside-tests/yesOverHttpTests.scala
    """,
    "a reference that every project inherits": """
        --- build.sbt
        lazy val common = project.in(file("core"))
        --- core/build.sbt
        --- core/Money.scala
        class Money { val unit = "EDIT" }
        --- shop/build.sbt
        --- shop/Cart.scala
        --- shop/yesTests.scala
    """,
    "the modules of a Gradle build": """
        --- settings.gradle.kts
        include(":core-data", ":shop", ":mail")
        --- core-data/build.gradle.kts
        --- core-data/src/main/scala/Money.scala
        val unit = "EDIT"
        --- shop/build.gradle.kts
        dependencies { implementation(projects.coreData) }
        --- shop/src/test/scala/yesTest.scala
        --- mail/build.gradle.kts
        --- mail/src/main/scala/Sender.scala
        --- mail/src/test/scala/SenderTest.scala
    """,
    "the logic of a build": """
        --- buildSrc/build.gradle.kts
        --- buildSrc/src/main/kotlin/Versions.kt
        val version = "EDIT"
        --- mail/build.gradle.kts
        --- mail/src/main/kotlin/Sender.kt
        --- mail/src/test/kotlin/yesTest.kt
    """,
    "a package by its declared name, and a file by its path": """
        --- money/composer.json
        {"name": "acme/cash"}
        --- money/Money.php
        <?php $unit = "EDIT";
        --- shop/composer.json
        {"require": {"acme/cash": "*"}}
        --- shop/tests/yesTest.php
        --- admin/composer.json
        --- admin/index.php
        <?php require "../money/Money.php";
        --- admin/tests/yesTest.php
        --- mail/composer.json
        --- mail/Sender.php
        --- mail/tests/SenderTest.php
    """,
    "another language in the same folder": """
        --- Gemfile
        --- package.json
        {}
        --- lib/money.rb
        UNIT = "EDIT"
        --- spec/yes_spec.rb
        --- menu.test.js
    """,
    "a change in a language that is analysed in full": """
        --- web/package.json
        {}
        --- web/menu.js
        export const title = 'EDIT'
        --- api/Gemfile
        --- api/money.rb
        --- api/spec/money_spec.rb
        --- site/Gemfile
        gem "capybara"
        --- site/page.rb
        --- site/spec/yes_spec.rb
    """,
    "a manifest": """
        --- api/Gemfile
        gem "EDIT"
        --- api/spec/yes_spec.rb
        --- mail/Gemfile
        --- mail/sender.rb
        --- mail/spec/sender_spec.rb
    """,
    "a native library serves the project around it": """
        --- api/pyproject.toml
        --- api/ext/CMakeLists.txt
        --- api/ext/fast.c
        char *unit = "EDIT";
        --- api/test_yes.py
        --- web/package.json
        {}
        --- web/menu.test.js
    """,
    "a test that others inherit from": """
        --- build.sbt
        --- yesBaseTests.scala
        class yesBaseTests { val unit = "EDIT" }
        --- yesCartTests.scala
        class yesCartTests extends yesBaseTests {}
        --- OtherTests.scala
        class OtherTests {}
    """,
}


@pytest.mark.parametrize("text", CASES.values(), ids=list(CASES))
def test_selects(cli, make_repo, text):
    files = project(text)
    repo = make_repo(files)
    mutate(repo)
    assert selected(cli, repo) == {path for path in files if "yes" in path}
