"""The safe set in basic languages: the tests of the projects that a change can reach."""

import pytest

from tests.support.change import mutate, project, selected

# Changing EDIT selects the files with `yes` in their name.
CASES = {
    "a chain of project references": r"""
        --- All.sln
        Core\Core.csproj Shop\Shop.csproj Mail\Mail.csproj
        --- src/Core/Core.csproj
        --- src/Core/Money.cs
        class Money { string unit = "EDIT"; }
        --- src/Shop/Shop.csproj
        <ProjectReference Include="..\Core\Core.csproj" />
        --- src/Mail/Mail.csproj
        --- src/Mail/Sender.cs
        --- Shop.Tests/Shop.Tests.csproj
        <ProjectReference Include="..\src\Shop\Shop.csproj" />
        --- Shop.Tests/yesTests.cs
        --- Mail.Tests/Mail.Tests.csproj
        <ProjectReference Include="..\src\Mail\Mail.csproj" />
        --- Mail.Tests/SenderTests.cs
        --- Outside.Tests/Outside.Tests.csproj
        --- Outside.Tests/Client.cs
        --- Outside.Tests/yesOverHttpTests.cs
    """,
    "a reference that every project inherits": """
        --- Directory.Build.props
        <ProjectReference Include="Core/Core.csproj" />
        --- Core/Core.csproj
        --- Core/Money.cs
        class Money { string unit = "EDIT"; }
        --- Shop/Shop.csproj
        --- Shop/Cart.cs
        --- Shop/yesTests.cs
    """,
    "the modules of a Gradle build": """
        --- settings.gradle.kts
        include(":core-data", ":shop", ":mail")
        --- core-data/build.gradle.kts
        --- core-data/src/main/kotlin/Money.kt
        val unit = "EDIT"
        --- shop/build.gradle.kts
        dependencies { implementation(projects.coreData) }
        --- shop/src/test/kotlin/yesTest.kt
        --- mail/build.gradle.kts
        --- mail/src/main/kotlin/Sender.kt
        --- mail/src/test/kotlin/SenderTest.kt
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
        --- Shop.csproj
        --- yesBaseTests.cs
        class yesBaseTests { string unit = "EDIT"; }
        --- yesCartTests.cs
        class yesCartTests : yesBaseTests {}
        --- OtherTests.cs
        class OtherTests {}
    """,
}


@pytest.mark.parametrize("text", CASES.values(), ids=list(CASES))
def test_selects(cli, make_repo, text):
    files = project(text)
    repo = make_repo(files)
    mutate(repo)
    assert selected(cli, repo) == {path for path in files if "yes" in path}
