"""TypeScript and JavaScript: calls, members and modules.

Each case is one line of `use.ts` or `use.js`, and all the lines of a table go into one change.
"""

import pytest

from tests.support.breaks import breaks_after, marked, places

SHOP = """
    --- shop.ts
    export interface User { id: number; fullName: string; nick?: string }
    export interface Admin extends User { grant(): void }
    export type Line = { sku: string; count?: number };
    export type Priced = Line & { price: number };
    export type Loose = { [key: string]: number };
    export enum Color { Red, Green = Red + 1 }
    export interface Store { get(key: string): number; flush?(): void }
    export abstract class Job { abstract run(): void; protected log() {} }
    export class Till {
      private cash = 0;
      constructor(readonly size: number) {}
      ring(line: Line, note?: string) { return this.cash }
      reset() { return this }
      get owner(): User { return users()[0] }
      static open() { return new Till(1) }
    }
    export class BigTill extends Till { weigh() {} }
    export class Refusal extends Error { code = 1 }
    export function charge(amount: number, note = ""): number { return amount }
    export function pick(a: string): string;
    export function pick(a: string, b: string, c: string): string;
    export function pick(...all: string[]) { return all[0] }
    export function done(value: void) {}
    export function save<Line>(line: Line) {}
    export function style(options: { bold: boolean; size?: number }) {}
    export const handler: (a: number, b: number) => void = (a) => {};
    export function users(): User[] { return [] }
    export function byId(): Map<number, User> { return new Map() }
    export async function load(): Promise<User> { return users()[0] }
    export function isAdmin(user: User): user is Admin { return true }
    export function useAuth() { return { login() {}, logout: () => {} } }
    export const routes = { home: "/", cart: "/cart" } as const;
    export namespace money { export const round = (n: number) => n }
    export interface Order { line: Line; extras: Priced[] }
    export type Party = User | Line;
    export type Visitor = (user: User) => void;
    export class View<Props> { constructor(props: Props) {} }
    export class LineView extends View<Line> {}
    export class Safe { private get key() { return 1 } set key(value: number) {} }
    --- .gitignore
    built.ts
    --- tsconfig.json
    { "compilerOptions": { "paths": { "@/*": ["./*"] } } }
    --- use.ts
    import * as shop from "./shop";
    import { BigTill, Color, Job, Line, Loose, Priced, Refusal, Store, Till, User } from "./shop";
    import { byId, charge, done, handler, isAdmin, load, money, pick, routes } from "./shop";
    import { save, style, useAuth, users } from "./shop";
    // new code
"""
FAULTS = {
    'import { refund } from "./shop";': "missing refund",
    'import whole from "./shop";': "missing default",
    'import { a } from "./nowhere";': "missing ./nowhere",
    'import { b } from "@/nowhere";': "missing @/nowhere",
    'export * from "./gone.js";': "missing ./gone.js",
    "shop.refund();": "missing refund",
    "chargeAll(1);": "missing chargeAll",
    "(user: User) => user.name;": "missing User.name",
    "(line: Priced) => line.cost;": "missing Priced.cost",
    "({ count, colour }: Line) => colour;": "missing Line.colour",
    "(line: Line) => { line.total = 1 };": "missing Line.total",
    "(refusal: Refusal) => refusal.status;": "missing Refusal.status",
    "users().map((user) => user.age);": "missing User.age",
    "for (const user of users()) user.mail;": "missing User.mail",
    "users()[0].phone;": "missing User.phone",
    "byId().get(1)?.city;": "missing User.city",
    "async () => (await load()).zip;": "missing User.zip",
    "load().then((user) => user.town);": "missing User.town",
    "Till.open().owner.street;": "missing User.street",
    "Color.Blue;": "missing Color.Blue",
    "routes.admin;": "missing routes.admin",
    "money.floor(1);": "missing money.floor",
    "() => { const { signOut } = useAuth() };": "missing useAuth.signOut",
    "new Till(1).cash;": "missing Till.cash",
    "(job: Job) => job.log();": "missing Job.log",
    "charge();": "call charge",
    'charge(1, "a", 2);': "call charge",
    "new BigTill();": "call Till",
    "class Small extends Till { constructor() { super() } }": "call Till",
    'pick("a", "b");': "call pick",
    "(store: Store) => store.get();": "call Store.get",
    'Till.open().ring({ sku: "a", amount: 1 });': "call Line.amount",
    "Till.open().ring({ count: 1 });": "call Line.sku",
    "style({ bold: true, italic: true });": "call style.italic",
    "const one: User = { id: 1 };": "call User.fullName",
    'const all: Line[] = [{ sku: "a", size: 1 }];': "call Line.size",
    'function priced(): Priced { return { sku: "a" } }': "call Priced.price",
    "load().id;": "call load",
    "() => { const user = load(); return user.fullName };": "call load",
    "() => { if (!load()) return };": "call load",
    "charge(load());": "call load",
    "function admin() { isAdmin(load()) }": "call load",
    "const me: User = load();": "call load",
    "charge(1).then(() => {});": "call charge",
    "class Disk implements Store {}": "unimplemented Store.get",
    "class Mail extends Job {}": "unimplemented Job.run",
    "class Shy implements Store { private get() { return 1 } }": "unimplemented Store.get",
    "class Safe extends Till { cash = 1 }": "missing Till.cash",
    "() => { let line: Line | undefined; line = { count: 1 } };": "call Line.sku",
    "useAuthh();": "missing useAuthh",
    "const order: shop.Order = { line: {}, extras: [] };": "call Line.sku",
    'const more: shop.Order = { line: { sku: "" }, extras: [{ sku: "" }] };': "call Priced.price",
    "const party: shop.Party = { count: 1 };": "call Party",
    "const visit: shop.Visitor = (user, depth) => {};": "call visit",
    "new shop.LineView({ count: 1 });": "call Line.sku",
    "new shop.Safe().key;": "missing Safe.key",
    "class Odd extends Till { override close() {} }": "missing Odd.close",
    "class Needy extends Till { reset(hard: boolean) {} }": "unimplemented Needy.reset",
    "class Slow implements Store { async get() { return 1 } }": "unimplemented Slow.get",
    "(any: unknown) => { if (any instanceof BigTill) any.cash };": "missing Till.cash",
    "function make() { class Inner implements Store {} }": "unimplemented Store.get",
}
SOUND = """
    import { built } from "./built";
    import { outside } from "some-package";
    import type { PageData } from "./$types";
    (user: User) => isAdmin(user) && user.grant();
    (user: User) => { if (outside(user)) user.anything };
    (user: User) => "role" in user && user.role;
    (till: Till) => till instanceof BigTill && till.weigh();
    async function later(): Promise<User> { return load() }
    const soon: Promise<User> = load(), loose: Loose = load() as any;
    (some: BigTill | string) => { if (some instanceof Till) some.weigh() };
    (user: User) => (user as any).anything;
    () => users().filter(isAdmin).map((admin) => admin.grant());
    () => new BigTill(1).reset().weigh();
    (loose: Loose) => loose.anything;
    (color: Color) => color.toFixed();
    (refusal: Refusal) => refusal.message + refusal.code;
    (till: Till) => till.size + till.toString() + Till.name;
    (some: Partial<User>) => some.id;
    charge(...([1] as [number]));
    done();
    handler(1, 2);
    save({ anything: 1 });
    pick("a", "b", "c");
    Till.open().ring({ ...outside, count: 1 });
    style({ bold: true });
    const some: Partial<User> = { id: 1 };
    async () => (await load<never>()).id + (await load()).fullName;
    async function name(): Promise<User> { return load() }
    load().then(() => {}).catch(() => {});
    class Cache implements Store { get = () => 1 }
    class Wrapped extends outside implements Store {}
    abstract class Later extends Job { go() { this.log() } }
    declare class Elsewhere extends Job {}
    const order: shop.Order = { line: { sku: "a" }, extras: [{ sku: "b", price: 1 }] };
    const party: shop.Party = { sku: "a", nick: "b" };
    const visit: shop.Visitor = (user, depth = 0) => {};
    new shop.LineView({ sku: "a" });
    class Quick extends Job { override async run() {} }
    class Fewer extends Till { override ring() { return 1 } }
    async () => { await using routes = outside(); routes.anything };
    outside(load());
    structuredClone(new Intl.Locale("en"));
    // @ts-expect-error
    charge();
    Till.open().ring({
      sku: "a",
      // @ts-ignore
      amount: 1,
    });
"""


def added(make_repo, project, path, lines):
    return breaks_after(make_repo, project, (path, "// new code", "\n".join(lines)))


def test_new_code_that_does_not_fit(make_repo):
    breaks = added(make_repo, SHOP, "use.ts", FAULTS)
    rows = places([*breaks.broken, *breaks.suspect])
    expected = [f"use.ts:{line} {row}" for line, row in enumerate(FAULTS.values(), 5)]
    assert sorted(rows) == sorted(expected)
    assert places(breaks.suspect) == ["use.ts:11 missing chargeAll"]


def test_new_code_that_fits(make_repo):
    # Each function gets a name, so that one's type guard cannot excuse another.
    lines = [
        f"const f{number} = {line}" if line.startswith(("(", "async (")) else line
        for number, line in enumerate(map(str.strip, SOUND.split("\n")))
    ]
    assert added(make_repo, SHOP, "use.ts", lines) == ([], [])


USES = """
export const name = (user: User) => user.fullName;
export const sku = ({ sku }: Line) => sku;
export const red = Color.Red;
export const paid = charge(1) + 1;
export const rung = (till: Till) => till.ring({ sku: "a" });
export const first = pick("a");
export const leave = () => useAuth().logout();
export const loaded = load().then(() => 1);
export class Disk implements Store { get() { return 1 } }
export class Mail extends Job { run() {} }
export const till = new BigTill(1);
"""


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ("fullName", "label", ["5 missing User.fullName"]),
        ("sku: string", "code: string", ["6 missing Line.sku", "9 call Line.sku"]),
        ("sku: string", "sku: string; shelf: number", ["9 call Line.shelf"]),
        ("Red", "Crimson", ["7 missing Color.Red"]),
        ('note = ""', "note: string", ["8 call charge"]),
        (
            'function charge(amount: number, note = ""): number',
            "async function charge(amount: number)",
            ["8 call charge"],
        ),
        ("  ring(", "  private ring(", ["9 missing Till.ring"]),
        ("export function pick(a: string): string;", "", ["10 call pick"]),
        ("logout", "signOut", ["11 missing useAuth.logout"]),
        ("async function load(): Promise<User>", "function load(): number", ["12 call load"]),
        ("flush?()", "flush()", ["13 unimplemented Store.flush"]),
        ("protected log() {}", "abstract log(): void", ["14 unimplemented Job.log"]),
        ("size: number)", "size: number, open: boolean)", ["15 call Till"]),
        ("nick?: string", "nick?: string; age?: number", []),
        ('note = ""', 'note = "", tip = 0', []),
    ],
)
def test_a_change_that_its_users_do_not_follow(make_repo, old, new, rows):
    project = SHOP.replace("// new code", USES.strip().replace("\n", "\n    "))
    breaks = breaks_after(make_repo, project, ("shop.ts", old, new))
    elsewhere = [row for row in places(breaks.broken) if row.startswith("use.ts")]
    assert elsewhere == [f"use.ts:{row}" for row in rows]


def test_a_result_that_became_a_promise_and_is_passed_on(make_repo):
    project = SHOP.replace("// new code", "export const show = () => console.log(users());")
    edit = "shop.ts", "function users(): User[]", "async function users()"
    assert "use.ts:5 call users" in places(breaks_after(make_repo, project, edit).suspect)


def test_no_assignment_stands_in_for_a_lost_export(make_repo):
    code = "export const mark = (any: any) => { any.Loose = 1 };\n    type Own = shop.Loose;"
    project = SHOP.replace("// new code", code)
    breaks = breaks_after(make_repo, project, ("shop.ts", "Loose", "Free"))
    assert "use.ts:6 missing Loose" in places(breaks.broken)


TYPED = """
    --- app.ts
    export interface User { id: number; name: string }
    export interface Context { user: User; send(text: string): void }
    export type Handler = (context: Context) => void;
    export interface Route { (path: string, handler: Handler): void; (handler: Handler): void }
    export declare const get: Route;
    export interface Box<T> { item: T; map<U>(change: (item: T) => U): Box<U> }
    export declare function box<T>(item: T): Box<T>;
    export interface Mail { to: { address: string; name?: string }[]; retries?: number }
    export function send(mail: Mail & { urgent?: boolean }) {}
    export type Shape = { kind: "dot"; x: number } | { kind: "line"; from: number; to: number };
    export type Body<T> = [T] extends [never] ? unknown : Omit<T, "id">;
    export function create(user: Body<User>) {}
    export type Flags = { [Key in keyof User]?: boolean };
    export declare function me(): User;
    export declare function load(): Promise<User>;
    export class Base { isAdmin(): this is Admin { return true } }
    export class Admin extends Base { grant() {} }
    export class Builder { private secret = 1; add() { return this } }
    export class Special extends Builder { more() {} }
    --- use.tsx
    import { createContext, useContext, useState } from "react";
    import { Admin, Base, Builder, Context, Flags, Shape, Special, User } from "./app";
    import { box, create, get, load, me, send } from "./app";
    import { outside } from "some-package"; import { z } from "zod";
    // new code
"""
INFERRED = """
import { useMutation } from "@tanstack/react-query";
get("/", (context) => context.user.mail);  // missing User.mail
get((context) => context.send());  // call Context.send
get((context, next) => {});  // call get
box(me()).item.age;  // missing User.age
box(me()).map((user) => user).item.town;  // missing User.town
send({ to: [{ name: "a" }] });  // call send.address
send({ to: [{ address: "a", copy: true }] });  // call send.copy
send({ to: [], urgent: load() });  // call load
const shape: Shape = { kind: "line", from: 1 };  // call shape.to
create({});  // call User.name
const flags: Flags = { mail: true };  // call User.mail
type Mail = User["mail"];  // missing User.mail
type Some = Pick<User, "id" | "age">;  // missing User.age
function first<T extends User>(user: T) { return user.age }  // missing User.age
function own() { const [user] = useState<User>(); return user?.age }  // missing User.age
const Session = createContext<Context | null>(null);
function who() { return useContext(Session)?.account }  // missing Context.account
function rows() { const all: User[] = []; all.push({ id: 1 }) }  // call User.name
function total() { const user = load(); return [1].join(user) }  // call load
function cast() { return load() as User }  // call load
function weak(user: { id: number }): User { return user }  // call User.name
box(new Builder()).item.secret;  // missing Builder.secret
const Count = (count: number) => <b />;
const element = <Count />;  // call Count
type Named<T extends { name: string }> = T[];
type Numbered = Named<{ id: number }>;  // call Named.name
function ready() { const user = load(); return user ? 1 : 2 }  // call load
const form = z.object({ id: z.number() }).refine(() => true);
const saving = useMutation({ mutationFn: (user: User) => 1, retry: 1 });
function submit(data: z.infer<typeof form>) { saving.mutate(data) }  // call User.name
function label(data: z.infer<typeof form>) { return data.title }  // missing data.title
function extended(data: z.infer<ReturnType<typeof form.loose>>) { return data.title }
function a(base: Base) { if (base.isAdmin()) base.grant() }
function b<T extends Base>(base: T) { if (base instanceof Admin) base.grant() }
function c(context: Context) { if (outside(context.user)) context.user.role }
const guards = { admin: (base: Base): base is Admin => true };
function f(base: Base) { const may = guards.admin(base); if (may) box(base).item.grant() }
function g(all: Base[]) { if (all.every(guards.admin)) all[0].grant() }
const printable: { toString(): string } = load();
function h(all: Record<string, Base>) { if (guards.admin((all["a"]!))) all.a.grant() }
function i(base: Base) { let same: Base; if ((same = base) instanceof Admin) same.grant() }
function j(base: Base) { const may = guards.admin(base); if (may) base.grant() }
const key = "name" as const; interface Keyed { [key]: string }
const mark = Symbol(); interface Marked { [mark]: string; id: number }
function m(marked: Marked) { return box(marked).item.name }  // missing Marked.name
function n({ name, ...rest }: User) { create(rest) }  // call User.name
function o({ id, ...rest }: User) { create(rest) }
function k(keyed: Keyed) { return keyed.name }
function l(base: Base) { const is = (b: Base): b is Admin => true; if (is(base)) base.grant() }
type Each<T> = T extends any ? Omit<T, "x"> : never;
const each: Each<Shape> = { kind: "line", from: 1 };  // call each.to
const later: <T>(value: T) => T = async (value) => value;  // call Promise
const now: <T>(value: T) => T = (value) => value;
function d(shape: Shape) { return shape.kind === "line" ? shape.to : shape.x }
function e() { return [me()].reduce((sum: User, user) => user, {} as any).anything }
function same<T extends User>(user: T) { return user }
same({ id: 1, name: "a", more: 1 }).more;
box(new Special()).item.add().more();
send({ ...outside, extra: 1 });
const loose = box([] as any).item.anything;
const dot: Shape = { kind: "dot", x: 1 };
get(async (context) => { context.send("a") });
"""


def test_types_that_are_inferred_or_come_from_the_context(make_repo):
    breaks = added(make_repo, TYPED, "use.tsx", [INFERRED.strip()])
    assert places(breaks.broken) == marked("use.tsx", "\n" * 3 + INFERRED)
    assert breaks.suspect == []


@pytest.mark.parametrize(
    ("old", "new", "broken", "suspect"),
    [
        ("address: string", "mailbox: string", ["5 call send.address"], []),
        ("id: number; name", "id: number; team: number; name", ["6 call User.team"], []),
        ("retries?: number", "retries: number", ["5 call Mail.retries"], ["7 call Mail.retries"]),
        ("user: User; send", "account: User; send", ["8 missing Context.user"], []),
        ("retries?: number", "retries?: number; copy?: string", [], []),
    ],
)
def test_a_type_that_its_users_do_not_name(make_repo, old, new, broken, suspect):
    code = [
        'export const mail = () => send({ to: [{ address: "a" }] });',
        'export const make = () => create({ name: "a" });',
        "export const pass = () => send({ ...outside, to: [] });",
        'export const route = () => get("/", (context) => context.user);',
    ]
    project = TYPED.replace("// new code", "\n    ".join(code))
    breaks = breaks_after(make_repo, project, ("app.ts", old, new))
    assert places(breaks.broken) == [f"use.tsx:{row}" for row in broken]
    assert places(breaks.suspect) == [f"use.tsx:{row}" for row in suspect]


def test_a_type_that_branches_without_end_hides_nothing_beside_it(make_repo):
    lines = [
        "type Deep<T> = Deep<T[]> | Deep<[T]> | { item: T };",
        "function walk(deep: Deep<User>) { return deep.item }",
        "function own() { return box(me()).item.age }",
    ]
    rows = places(added(make_repo, TYPED, "use.tsx", lines).broken)
    assert rows == ["use.tsx:7 missing User.age"]


def test_a_type_inside_a_function(make_repo):
    code = "function f() { type Pair = { left: 1 }; const pair: Pair = { left: 1 } }"
    edit = "use.tsx", "Pair = { left: 1 }; const", "Pair = { right: 1 }; const"
    breaks = breaks_after(make_repo, TYPED.replace("// new code", code), edit)
    assert places(breaks.broken) == ["use.tsx:5 call Pair.left"]


def test_the_props_of_components(make_repo):
    project = """
        --- ui.tsx
        import type { ComponentProps, FC } from "react";
        interface Props { title: string; children: string }
        export const Card = ({ title }: Props) => <b>{title}</b>;
        export const Panel: FC<Props> = ({ title }) => <b>{title}</b>;
        export function Badge({ count }: {
          count: number
          onClear?: (all: boolean, now: boolean) => void
        }) { return <i>{count}</i> }
        export const Button = (props: ComponentProps<"button"> & { tone: string }) => <a />;
        --- page.tsx
        import { Badge, Button, Card, Panel } from "./ui";
        // new code
    """
    lines = [
        '<Card heading="a" title="a" />;',
        "<Panel />;",
        "<Badge count={1} total={2} />;",
        '<Card key="a" data-id="a" title="a">text</Card>;',
        "<Card {...window.props} />;",
        '<Button tone="a" disabled />;',
        "<Badge count={1} onClear={() => {}} />;",
    ]
    assert places(added(make_repo, project, "page.tsx", lines).broken) == [
        "page.tsx:2 call Props.heading",
        "page.tsx:3 call Props.title",
        "page.tsx:4 call Badge.total",
    ]


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ("props: Props", "props: Props, theme: string", ["page.tsx:2 call Input"]),
        ("props: Props", "props: Props, theme?: string", []),
        ("hint?: string", "hint?: string; tone: string", ["page.tsx:2 call Props.tone"]),
        ("hint?: string", "hint?: string; outside: string", []),
    ],
)
def test_what_an_element_probably_does_not_pass(make_repo, old, new, rows):
    project = """
        --- ui.tsx
        interface Props { hint?: string }
        export function Input(props: Props) { return <input /> }
        --- page.tsx
        import { Input } from "./ui"; import { outside } from "some-package";
        export const Page = () => <Input {...outside} />;
    """
    broken, suspect = breaks_after(make_repo, project, ("ui.tsx", old, new))
    assert (broken, places(suspect)) == ([], rows)


def test_props_that_a_component_takes_as_a_type_argument(make_repo):
    project = """
        --- ui.tsx
        import * as React from "react";
        interface Props { hint?: string }
        export const Input = React.forwardRef<HTMLElement, Props>((props, ref) => <input />);
        --- page.tsx
        import { Input } from "./ui";
        export const Page = () => <Input />;
    """
    breaks = breaks_after(make_repo, project, ("ui.tsx", "hint?", "hint"))
    assert places(breaks.broken) == ["page.tsx:2 call Props.hint"]


def test_a_merged_declaration_keeps_a_member(make_repo):
    project = """
        --- context.ts
        export interface Context { id: number; user: string }
        --- use.ts
        import type { Context } from "./context";
        export const who = (context: Context) => context.user;
    """
    plugin = 'export {};\ndeclare module "./context" { interface Context { user: string } }\n'
    edits = ("context.ts", "; user: string", ""), ("plugin.ts", None, plugin)
    assert breaks_after(make_repo, project, *edits) == ([], [])


PLAIN = """
    --- till.js
    function Till() { this.cash = 0 }
    Till.prototype.ring = function (item) { return item };
    const tools = {};
    tools.round = function (n) { return n };
    class Cart { total() { return 1 } }
    function count(a, b) { return 1 }
    module.exports = { Till, tools, Cart, count };
    --- use.js
    const { Till, tools, Cart, count } = require("./till");
    const till = require("./till");
    new Till().ring(1);
    tools.round(1);
    exports.more = count(1, 2) + 1;
    // new code
"""


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ("prototype.ring", "prototype.scan", ["use.js:3 missing Till.ring"]),
        ("tools.round", "tools.nearest", ["use.js:4 missing tools.round"]),
        ("function count", "async function count", ["use.js:5 call count"]),
        ("count(a, b)", "count(a, b, c)", []),
    ],
)
def test_a_change_to_commonjs(make_repo, old, new, rows):
    assert places(breaks_after(make_repo, PLAIN, ("till.js", old, new)).broken) == rows


def test_plain_javascript_breaks_only_where_it_fails_to_run(make_repo):
    lines = [
        "till.refund();",
        "new Cart().empty();",
        'require("./nowhere");',
        "count(); count(1, 2, 3);",
        "new Cart().discount; till.version; new Till().cash;",
        "new Cart().clear?.();",
        "function f(other) { let cart = new Cart(); cart = other; cart.weigh() }",
        'try { require("./optional") } catch {}',
    ]
    breaks = added(make_repo, PLAIN, "use.js", lines)
    assert places(breaks.broken) == [
        "use.js:6 missing refund",
        "use.js:7 missing Cart.empty",
        "use.js:8 missing ./nowhere",
    ]
    assert breaks.suspect == []


def test_paths_in_mocks_and_manifests(make_repo):
    project = """
        --- package.json
        {
          "main": "index.js",
          "bin": { "pay": "./src/pay.js" }
        }
        --- src/pay.js
        export const pay = () => 1;
        --- pay.test.js
        jest.mock("./src/pay");
        vi.mock("./src/pay.js", () => ({}));
        // new code
    """
    new = 'jest.mock("./absent");\njest.mock("./made", () => 1, { virtual: true });'
    edits = [
        ("src/pay.js", "", None),
        ("src/charge.js", None, "export const pay = () => 1;\n"),
        ("pay.test.js", "// new code", new),
    ]
    assert places(breaks_after(make_repo, project, *edits).broken) == [
        "package.json:3 string ./src/pay.js",
        "pay.test.js:1 string ./src/pay",
        "pay.test.js:2 string ./src/pay.js",
        "pay.test.js:3 string ./absent",
    ]


@pytest.mark.parametrize(
    ("specifier", "path", "settings"),
    [
        (
            "@/pay",
            "vite.config.ts",
            "export default { resolve: { alias: "
            "{ '@': fileURLToPath(new URL('./lib', import.meta.url)) } } }",
        ),
        (
            "~/pay",
            "vitest.config.js",
            "export default { resolve: { alias: [{ find: /^~\\//, replacement: '/lib/' }] } }",
        ),
        (
            "Pay",
            "webpack.config.js",
            "exports.resolve = { alias: { Pay$: path.resolve(__dirname, 'lib/pay.js') } }",
        ),
        (
            "core/pay",
            "package.json",
            '{"jest": {"moduleNameMapper": {"^core/(.*)$": "<rootDir>/lib/$1"}}}',
        ),
        ("money", "package.json", '{"dependencies": {"money": "file:./lib"}}'),
        ("money", "package.json", '{"dependencies": {"money": "workspace:@shop/lib@*"}}'),
    ],
)
def test_a_break_behind_an_alias(make_repo, specifier, path, settings):
    project = f"""
        --- {path}
        {settings}
        --- lib/package.json
        {{"name": "@shop/lib", "main": "pay.js"}}
        --- lib/pay.js
        export const charge = () => 1;
        --- app/use.js
        import {{ charge }} from "{specifier}";
    """
    breaks = breaks_after(make_repo, project, ("lib/pay.js", "charge", "bill"))
    assert places(breaks.broken) == ["app/use.js:1 missing charge"]


def test_a_file_that_is_split_by_platform(make_repo):
    project = """
        --- inset.js
        export const top = 1, bottom = 2, left = 3;
        --- screen.js
        import { top, bottom, left } from "./inset";
    """
    edits = [
        ("inset.js", "", None),
        ("inset.ios.js", None, "export const top = 1, bottom = 2;\n"),
        ("inset.android.js", None, "export const top = 0;\n"),
    ]
    assert places(breaks_after(make_repo, project, *edits).broken) == ["screen.js:1 missing left"]


def test_an_edit_inside_a_nested_function(make_repo):
    project = SHOP.replace("// new code", "function outer() { const inner = () => charge(1) }")
    breaks = breaks_after(make_repo, project, ("use.ts", "charge(1)", "charge()"))
    assert places(breaks.broken) == ["use.ts:5 call charge"]


def test_a_namespace_is_no_scope_of_its_namesakes(make_repo):
    code = """
    export class Client { async charge() { return charge(1).toFixed() } }
    export interface Part { inner: Part.Part }
    export namespace Client { export const fee = charge(1).toFixed() }
    export namespace Part {
        export interface Part { size: number }
    }
    """
    assert breaks_after(make_repo, SHOP, ("use.ts", "// new code", code)) == ([], [])


@pytest.mark.parametrize(("ignored", "rows"), [("*.js", 1), ("parser.js", 0), ("parser.ts", 0)])
def test_ignoring_all_compiled_files_excuses_no_import(make_repo, ignored, rows):
    text = f"--- .gitignore\n{ignored}\n--- a.ts\nexport const a = 1;\n"
    new = 'import { parse } from "./parser.js";\nparse();\n'
    breaks = breaks_after(make_repo, text, ("b.ts", None, new))
    assert places(breaks.broken) == ["b.ts:1 missing ./parser.js"] * rows
