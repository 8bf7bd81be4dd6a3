"""C#: members, calls, visibility and namespaces.

Each case is one line of `Use.cs`, and all the lines of a table go into one change.
"""

import pytest

from tests.support.breaks import breaks_after, places

SHOP = """
    --- Shop/Shop.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
    </Project>
    --- Shop/Model.cs
    namespace Shop.Model;
    public enum Color { Red, Green }
    public record Line(string Sku, int Count = 1);
    public struct Money { public int Value; }
    public struct Coin { public int Cents; }
    public class User { public string Name { get; private set; } public Color Color { get; set; }
        public void Greet() {} }
    public class Login { public required string Token { get; init; } }
    public class Result { public static Result Ok() => new(); }
    public class Result<T> : Result { public Result(T value) {} public T Data => default; }
    public interface IStore { int Get(string key); void Flush() {} }
    public abstract class Job { public abstract void Run(); protected virtual void Log() {} }
    public class Tag { public static implicit operator Tag(string text) => new(); }
    public class Lines : List<Line> {}
    public class AuditAttribute(string level) : Attribute { public bool Loud { get; set; } }
    internal class Secret {}
    --- Shop/Till.cs
    using Shop.Model;
    namespace Shop;
    public partial class Till(int size)
    {
        int _cash;
        public int Ring(Line line, string note = "") => _cash + Room();
        public void Add(int count) {}
        public void Add(Line line, params Line[] more) {}
        public void Mark(Tag tag) {}
        public Task<User> LoadAsync() => null;
        public List<User> Users() => new();
        public static Till Open() => new(1);
        public void Pay(float sum) {}
        public void Pay(Guid card) {}
        private void Pay<T>(T token) where T : struct {}
        public void Tip<T>(T? sum) where T : struct {}
        public Task<int> Scan(string code) => null;
        public int Scan(int code) => 0;
    }
    --- Shop/Till.Room.cs
    namespace Shop;
    partial class Till { public int Room() => size; }
    --- Shop/Extensions.cs
    namespace Shop.Extras;
    public static class Extensions
    {
        public static int CountAll(this Till till, int least) => 0;
        public static void Add(this Till till, string one, string two) {}
    }
    --- Shop/Polyfill.cs
    #if !NET
    namespace System;
    public static class Half { public static int Zero; }
    #endif
    --- App/App.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
      <ItemGroup><ProjectReference Include="..\\Shop\\Shop.csproj" /></ItemGroup>
    </Project>
    --- App/Usings.cs
    global using Shop.Model;
    --- App/Use.cs
    using Shop.Extras;
    namespace Shop.App;
    class Use {
    // new code
    }
"""
FAULTS = {
    "void A1(User user) { var age = user.Age; }": "missing User.Age",
    "void A2(Till till) { till.Refund(); }": "missing Till.Refund",
    "object A3() => Color.Blue;": "missing Color.Blue",
    "object A4(Till till) => till.Users().Where(each => each.Mail);": "missing User.Mail",
    "void A5(Till till) { foreach (var user in till.Users()) _ = user.Zip; }": "missing User.Zip",
    "async Task A6(Till till) { _ = (await till.LoadAsync())?.City; }": "missing User.City",
    "object A7() => new User { Nick = 1 };": "missing User.Nick",
    "object A8(Line line) => line with { Price = 1 };": "missing Line.Price",
    "bool A9(object any) => any is User { Rank: 1 };": "missing User.Rank",
    "void B1() { Nothing(); }": "missing Nothing",
    "int B2(Till till) => till._cash;": "missing Till._cash",
    "void B3(Job job) { job.Log(); }": "missing Job.Log",
    "void B4(Secret secret) {}": "missing Secret",
    'void B5(User user) { user.Name = ""; }': "missing User.Name",
    "void B6(Shop.Model.Nobody one) {}": "missing Nobody",
    "void C1(Till till) { till.Ring(); }": "call Till.Ring",
    'void C2(Till till, Line line) { till.Ring(line, text: ""); }': "call Till.Ring",
    'void C3(Till till) { till.Add("one"); }': "call Till.Add",
    "void C4(Till till) { till.CountAll(); }": "call Extensions.CountAll",
    "Till C5() => new();": "call Till",
    "object C6() => new Line();": "call Line",
    "object C7() => new Login();": "call Login.Token",
    "object C8() => new Result<int>();": "call Result",
    "object C9() => new Job();": "call Job",
    "void D1() { Till.Room(); }": "call Till.Room",
    "object D2(Till till) => till.LoadAsync().Name;": "call Till.LoadAsync",
    "User D3(Till till) { return till.LoadAsync(); }": "call Till.LoadAsync",
    "async Task D4(Till till) { await till.Room(); }": "call Till.Room",
    "void E1(Till till) { till.Pay(1.5); }": "missing Till.Pay",
    "void E2(Till till) { till.Pay<int>(1); }": "missing Till.Pay",
    'void E3(Till till) { till.Tip("five"); }': "call Till.Tip",
    "void E4(Till till) { till.Add(new[] { 1 }); }": "call Till.Add",
    "void E5(Till till, TimeSpan wait) { till.Add(wait); }": "call Till.Add",
    "object E6(Coin? coin) => coin.Value.Euros;": "missing Coin.Euros",
    'int E7(Till till, bool is_) => is_ ? till.Scan("a") : 0;': "call Till.Scan",
    "void E8(Till till, User user) { user = till.LoadAsync(); }": "call Till.LoadAsync",
    "void E9(Till till) { till.LoadAsync().Greet(); }": "call Till.LoadAsync",
    "[Audit] void D5() {}": "call AuditAttribute",
    "class Big : Till {}": "call Till",
    "class Disk : IStore { public int Get(int key) => 0; }": "unimplemented IStore.Get",
    "class Pipe : IDisposable { void Dispose() {} }": "unimplemented IDisposable.Dispose",
    "class Text { public override string ToString(int n) => null; }": "missing Use.Text.ToString",
    "class Mail : Job {}": "unimplemented Job.Run",
    "abstract class Odd : Job { protected override void Note() {} }": "missing Use.Odd.Note",
}
SOUND = """
    void A1(Till till) { till.Ring(note: "", line: new("a")); till.Add("a", "b"); till.Mark("a"); }
    void A2(Till till, Line line) { till.Add(line, line, line); Extensions.CountAll(till, 1); }
    object A3(User user, Money? money) => (user.Color.HasFlag(Color.Red), money.Value.Value);
    object A4(Lines lines) => (lines.Count, lines.First().Sku, lines.ToString());
    object A5() => (new Result(), new Result<int>(1).Data, Result.Ok(), new Money());
    void A6<User>(User user, dynamic any) where User : Job { user.Run(); any.Thing(); }
    int A7(Line line, int wide, int high) { var (sku, _) = line; return Math.Abs(wide * high); }
    void A8(Till till) { Later(till); void Later(Till it) { Func<int> room = it.Room; room(); } }
    object A9(Till till) => from user in till.Users() let till2 = user.Name select till2.Length;
    void B1(Till till) { till.LoadAsync().Wait(); _ = till.LoadAsync().Result.Name; }
    [Audit("high", Loud = true)] object B2() => new Login { Token = nameof(Login.Token) };
    int B4(Till till) { till.Pay(1L); till.Pay(1f); till.Pay(Guid.Empty); return till.Scan(1); }
    void B5(Till till) { var wait = till.LoadAsync(); wait = till.LoadAsync(); till.Tip<int>(1); }
    void B6(Till till, Line line, Line[] more) { till.Add(line, more); till.Add('a'); }
    object B7() => Half.One;
    class Page : Outside.Controller { object Who() => (User.Identity, Ok()); }
    class Disk : IStore { int IStore.Get(string key) => 0; }
    class Pipe : IDisposable { void IDisposable.Dispose() {}
        public override int GetHashCode() => 1; }
    class Remote : Outside.Client, IStore {}
    class Paint { Color Color { get; } = Color.Red; User User => new User { Color = Color.Green }; }
    partial class Made { [Outside.Generate] int _size; int Twice() => Size * Grow(); }
    #if NEVER
    void B3(Till till) { till.Gone(); }
    #endif
"""
USES = """
    int A(Till till) => till.Ring(new Line("a"), note: "") + till.CountAll(1);
    object B(User user) => (user.Name, Color.Red);
    void C(Till till) { till.Add(1); }
    int D() => Till.Open().Room();
    class Disk : IStore { public int Get(string key) => 0; }
    class Mail : Job { public override void Run() {} protected override void Log() {} }
"""


def with_code(code):
    return SHOP.replace("// new code", code.strip())


def in_use(rows):
    return [row.removeprefix("App/Use.cs:") for row in places(rows) if row.startswith("App/Use")]


def test_new_code_that_does_not_fit(make_repo):
    breaks = breaks_after(make_repo, SHOP, ("App/Use.cs", "// new code", "\n".join(FAULTS)))
    assert in_use(breaks.broken) == [f"{n} {row}" for n, row in enumerate(FAULTS.values(), 4)]
    assert breaks.suspect == []


def test_new_code_that_fits(make_repo):
    assert breaks_after(make_repo, SHOP, ("App/Use.cs", "// new code", SOUND)) == ([], [])


@pytest.mark.parametrize(
    ("path", "old", "new", "rows"),
    [
        ("Shop/Till.cs", "string note", "string memo", ["4 call Till.Ring"]),
        ("Shop/Extensions.cs", "CountAll", "CountSome", ["4 missing Extensions.CountAll"]),
        ("Shop/Model.cs", "string Name", "string Title", ["5 missing User.Name"]),
        ("Shop/Model.cs", "class User", "class Person", ["5 missing User"]),
        ("Shop/Till.cs", "public void Add(int count) {}", "", ["6 call Till.Add"]),
        ("Shop/Till.Room.cs", "public int", "internal int", ["7 missing Till.Room"]),
        ("Shop/Till.Room.cs", "public int", "public Task<int>", ["7 call Till.Room"]),
        ("Shop/Model.cs", "Flush() {}", "Flush();", ["8 unimplemented IStore.Flush"]),
        ("Shop/Model.cs", "void Log", "void Note", ["9 missing Use.Mail.Log"]),
        ("App/Use.cs", "using Shop.Extras;", "", ["4 missing Till.CountAll"]),
        ("App/Use.cs", "Shop.Extras;", "Shop.Extras; using Shop.Absent;", ["1 missing Absent"]),
        ("Shop/Till.cs", 'note = ""', 'note = "", int tip = 0', []),
    ],
)
def test_a_change_that_its_users_do_not_follow(make_repo, path, old, new, rows):
    breaks = breaks_after(make_repo, with_code(USES), (path, old, new))
    assert in_use(breaks.broken) == rows


def test_a_dropped_global_using_breaks_the_files_of_its_project(make_repo):
    project = with_code("void A(Login login) {}")
    breaks = breaks_after(make_repo, project, ("App/Usings.cs", "global using Shop.Model;", ""))
    assert places(breaks.broken) == ["App/Use.cs:4 missing Login"]


def test_a_renamed_namespace_breaks_its_usings(make_repo):
    breaks = breaks_after(make_repo, SHOP, ("Shop/Extensions.cs", "Shop.Extras", "Shop.More"))
    assert places(breaks.broken) == ["App/Use.cs:1 missing Extras"]


PACKAGE = '<ItemGroup><PackageReference Include="Auth" /></ItemGroup></Project>'
LIBRARY = """
    --- Shop/Shop.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
    </Project>
    --- Shop/Use.cs
    using System.Text;
    namespace Shop;
    class Use { object Make() => null; }
"""


@pytest.mark.parametrize(
    ("made", "others", "certainty"),
    [
        ("Receipt", [], "broken"),
        ("StringBuilder", [], ""),
        ("System.Xml.XmlDocument", [], ""),
        ("Receipt", [("Shop/Use.cs", "System.Text", "System.Xml")], ""),
        ("Receipt", [("Shop/Shop.csproj", "net8.0", "net99.0")], ""),
        ("Receipt", [("Shop/Shop.csproj", "</Project>", PACKAGE)], "suspect"),
    ],
)
def test_a_class_that_never_existed(make_repo, made, others, certainty):
    breaks = breaks_after(make_repo, LIBRARY, ("Shop/Use.cs", "null", f"new {made}()"), *others)
    found = {kind: places(rows) for kind, rows in breaks._asdict().items() if rows}
    assert found == ({certainty: ["Shop/Use.cs:3 missing Receipt"]} if certainty else {})


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("TimeProvider", []),
        ("Badge", [("App/App.csproj", "</Project>", PACKAGE)]),
        ("Badge", [("App/Use.cs", "Shop.Extras;", "Shop.Extras; using Auth;")]),
    ],
)
def test_a_type_may_give_way_to_one_from_outside(make_repo, name, others):
    own = f"    --- Shop/Own.cs\n    public class {name} {{}}"
    project = with_code(f"void A({name} one) {{}}") + own
    assert breaks_after(make_repo, project, ("Shop/Own.cs", None, None), *others).broken == []


def test_a_file_that_its_project_leaves_out_is_not_checked(make_repo):
    removed = '<ItemGroup><Compile Remove="Use.cs" /></ItemGroup></Project>'
    project = with_code(USES).replace("</ItemGroup>\n    </Project>", f"</ItemGroup>{removed}")
    assert in_use(breaks_after(make_repo, project, ("Shop/Model.cs", "Red", "Rose")).broken) == []


def test_only_the_branches_that_a_build_takes_are_checked(make_repo):
    branches = ["#if DEBUG", "#else", "#endif\n#if NET9_0_OR_GREATER", "#endif\n#if NET"]
    code = "".join(f"{each}\nvoid A(Till till) {{ till.Gone(); }}\n" for each in branches)
    project = SHOP.replace("<Implicit", "<TargetFramework>net8.0</TargetFramework><Implicit")
    breaks = breaks_after(make_repo, project, ("App/Use.cs", "// new code", f"{code}#endif"))
    assert in_use(breaks.broken) == ["5 missing Till.Gone", "13 missing Till.Gone"]
