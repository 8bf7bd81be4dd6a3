"""C#: the tests, dependents and packages of a change.

Changing EDIT selects the files with `Yes` in their name.
"""

import pytest

from freshgraph.impact.analysis import analyse, everything
from freshgraph.shell import shell_line
from tests.support.change import mutate, project, replace

SOLUTION = """
    --- Lib/Lib.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <ItemGroup><PackageReference Include="Dapper" Version="2.0.1" /></ItemGroup>
    </Project>
    --- Lib/Rest.cs
    namespace Lib; public static class Rest { public static int One() => 1; }
    --- Lib.Tests/Lib.Tests.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>
    </Project>
    --- Other.Tests/Other.Tests.csproj
    <Project Sdk="Microsoft.NET.Sdk" />
    --- Other.Tests/No.cs
    namespace Other; class No { [Test] public void A() {} }
"""
REST = """
    --- Lib.Tests/No.cs
    namespace Lib.Tests; class No { [Fact] public void A() => Rest.One(); }
"""


def calling(code, usings=""):
    return f"""
    --- Lib.Tests/Yes.cs
    {usings} namespace Lib.Tests; class Yes {{ [Fact] public void A() {{ {code} }} }}
    """.rstrip(" ")


def library(code):
    return f"    --- Lib/A.cs\n    namespace Lib; {code}"


CASES = {
    "an extension method": REST
    + library('static class Texts { public static string Trim(this int n) => "EDIT"; }')
    + calling("Outside.Get().Trim();"),
    "an operator behind a target-typed new": REST
    + library('class Box { public static implicit operator string(Box b) => "EDIT"; }')
    + "\n    class Shelf { public static void Put(Box box) {} }"
    + calling("Shelf.Put(new());"),
    "another part of a partial class": REST
    + library("partial class Box {}\n    --- Lib/B.cs\n    namespace Lib;")
    + ' partial class Box { public override string ToString() => "EDIT"; }'
    + calling("Print(new Box());"),
    "an attribute": REST
    + library('class CheckAttribute : Attribute { string Text => "EDIT"; }')
    + "\n    [Check] class Box {}"
    + calling("Validate(typeof(Box));"),
    "an alias and a property named after its type": REST
    + library('class Box { string Text => "EDIT"; } class Shelf { public Box Box { get; } }')
    + calling("Parse<S>();", "using S = Lib.Shelf;"),
    "a scan of an assembly": REST
    + library('class Plugin { string Text => "EDIT"; }')
    + calling("services.AddValidatorsFromAssemblyContaining<Yes>();"),
    "a component's markup": REST
    + library('class Box { string Text => "EDIT"; }')
    + "\n    --- Lib/Counter.razor\n    @new Box()"
    + calling("Render<Counter>();"),
    "a client of a running server": REST
    + library('class Endpoint { string Text => "EDIT"; }')
    + calling("new HttpClient().GetAsync(address);"),
    "a file that is linked from another project": REST
    + """
    --- Tool/Tool.csproj
    <Project Sdk="Microsoft.NET.Sdk" />
    --- Tool/Texts.cs
    static class Texts { public static string Shout(this int n) => "EDIT"; }
    --- Lib.Tests/Directory.Build.props
    <Project><ItemGroup><Compile Include="../Tool/*.cs" /></ItemGroup></Project>"""
    + calling("1.Shout();"),
    "a module initializer": library(
        'class Start { [ModuleInitializer] static void Go() { Set("EDIT"); } }'
    )
    + calling(""),
    "a branch that is not parsed": REST
    + library("class Box { string Text()\n    #if A\n    => null;\n    #else\n")
    + '    => "EDIT";\n    #endif\n    }'
    + calling("new Box();"),
    "an inherited test": REST
    + library('class Box { string Text => "EDIT"; }')
    + """
    --- Lib.Tests/Contract.cs
    abstract class Contract<T> { [Fact] public void A() {} }
    --- Lib.Tests/Yes.cs
    class Yes : Contract<Lib.Box> {}
    """,
    "a global using": """
    --- Lib.Tests/Usings.cs
    global using Clock = Outside.EDIT;"""
    + calling(""),
}


def report(repo):
    with repo.workspace() as ws:
        return analyse(ws, ws.head(), ws.worktree())


@pytest.mark.parametrize("case", CASES)
def test_the_safe_set(make_repo, case):
    repo = make_repo(project(SOLUTION + CASES[case]))
    mutate(repo)
    assert [test.path for test in report(repo).tests] == ["Lib.Tests/Yes.cs"]


@pytest.mark.parametrize(
    "code",
    [
        "namespace Lib; partial class Box { static Box() {} }",
        "namespace Lib; static class More { static void Wrap(this Box box) {} }",
        "global using Outside;",
    ],
)
def test_a_new_file_that_nothing_names(make_repo, code):
    files = SOLUTION + library("partial class Box {}") + calling("new Box().Wrap();")
    repo = make_repo(project(files))
    repo.write({"Lib/New.cs": code})
    assert [test.path for test in report(repo).tests] == ["Lib.Tests/Yes.cs"]


def test_a_caller_through_an_injected_interface(make_repo):
    files = """
    --- Lib/Shipping.cs
    namespace Lib;
    public interface IShipping { int Fee(); }
    public class Flat : IShipping { public int Fee() => 5; }
    internal class Hidden { public int Fee() => 7; }
    --- Lib/Checkout.cs
    namespace Lib;
    public class Checkout(IShipping shipping) { public int Total() => shipping.Fee(); }
    """
    repo = make_repo(project(SOLUTION + files))
    replace(repo, "Lib/Shipping.cs", "=> 5", "=> 6")
    replace(repo, "Lib/Shipping.cs", "Fee() => 7", "Fee(int zone) => 7")
    result = report(repo)
    changed = {row.name: (row.change, row.public) for row in result.changed}
    assert changed == {"Flat.Fee": ("body", True), "Hidden.Fee": ("signature", False)}
    assert [row.name for row in result.affected] == ["Checkout.Total"]


def test_an_upgrade_selects_the_tests_that_load_its_project(make_repo):
    repo = make_repo(project(SOLUTION + calling("Rest.One();")))
    replace(repo, "Lib/Lib.csproj", "2.0.1", "2.1.0")
    result = report(repo)
    assert [(row.name, row.old, row.new) for row in result.upgrades] == [
        ("Dapper", "2.0.1", "2.1.0")
    ]
    assert [test.path for test in result.tests] == ["Lib.Tests/Yes.cs"]


def test_the_command_names_the_classes_that_inherit_a_test(make_repo):
    repo = make_repo(project(SOLUTION + CASES["an inherited test"].removeprefix(REST)))
    with repo.workspace() as ws:
        commands = everything(ws, ws.head(), "").test_commands
    assert list(map(shell_line, commands)) == [
        "(cd ./Lib.Tests && dotnet test --filter "
        "'FullyQualifiedName~Contract|FullyQualifiedName~Yes')",
        "(cd ./Other.Tests && dotnet test --filter 'FullyQualifiedName~Other.No')",
    ]


def test_a_base_is_named_without_its_arity(make_repo):
    files = """
    --- Lib/Entity.cs
    public class Entity<T> {}
    --- Lib/Order.cs
    public class Order : Entity<int> {}
    """
    repo = make_repo(project(SOLUTION + files))
    replace(repo, "Lib/Entity.cs", "<T>", "<T> : Tracked<T>")
    result = report(repo)
    assert [row.how for row in result.changed] == ["now extends `Tracked`"]
    assert [(row.name, row.relation) for row in result.affected] == [("Order", "inherits")]
