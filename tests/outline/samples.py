"""One file in each language, holding most of its syntax."""

PYTHON = '''\
#!/usr/bin/env python
"""Sessions, kept on disk.

Second paragraph.
"""
from __future__ import annotations

import os.path
import typing as t
from typing import TYPE_CHECKING
from ..keys import load_key as load, Key
from .shapes import *

if TYPE_CHECKING:
    from .app import App
else:
    App = None
try:
    import fast
except ImportError:
    fast = None

__all__ = ["Session", "open_session"]
__all__ += ["LIMIT"]

# Seconds.
LIMIT: int = 30
LOW, HIGH = first = bounds()
type Pair[T] = tuple[T, T]


@register("session")
class Session(Base, t.Generic[T], metaclass=Meta):
    """One visit. Größe."""

    kind = "plain"
    label = kind + "!"

    def __init__(self, app: "App", *args, ttl: t.Optional[int] = None, **options):
        self.store = Store(app)
        super().__init__()

    @property
    def size(self) -> int:
        return len(self.store.items)

    @staticmethod
    def parse(text, /, mode: t.Literal["a"] = "a"):
        from .json import loads

        return loads(text)

    async def save(self, key: Key | None):
        # Keys are checked first.
        key.check()
        handler = getattr(self, f"save_{self.kind}")
        with open("templates/page.html") as page, suppress(AttributeError):
            page.write(os.path.join("a" "b", handler(), sep=[x for x in x]))


def open_session(make=Session):
    global counter
    counter = 1
    def inner(value):
        return helper(value, lambda item, n=LIMIT: item[n,])
    session = Session()
    session.save(inner)
    for a, *b in pairs():
        if (found := a) and hasattr(os, "fork"):
            os.fork(found, b)
    match session:
        case Point(x=across):
            del across
    import_module("plugins.extra")
    return session
'''

TYPESCRIPT = """\
/**
 * @module
 * Routing for requests.
 */
import type { Env } from './types'
import Router, { match as find, type Route } from '../router'
import * as url from './url'
import './polyfill'
import legacy = require('legacy')
export * from './helpers'
export type * from './types'
export * as tools from './tools'
export { parse as read } from './parse'

/** How many. */
export const LIMIT: number = 3
const { left, right: [, other] = [], ...rest } = pair()
export type Id<T> = T extends () => infer R ? { [K in keyof R]: K } : 'a' | 'b'

export enum Mode { Quick, Slow = 2 }

export interface Get<out E> extends Base<E> {
  <K>(key: K): E
  // By name.
  <K>(key: K, more: [name: string]): E
  size?: number
  [key: string]: unknown
}

@sealed()
export default class App<E> extends Server<E> implements Get<E> {
  #routes = new Router()
  static version = '1'
  constructor(private readonly env: Env | undefined) {
    super.start()
    this.cache = new Cache()
  }
  @trace
  async fetch(request: Request, limit = LIMIT, ...more: string[]): Promise<void> {
    for (const route of this.#routes.all()) {
      var seen = route as Route
    }
    try {
      await import('./late')
    } catch (error) {
      report(error, seen?.name!, typeof missing, { 'a': 1, find }, `x${url.getPath(request)}`)
    }
  }
  private hide = () => this.env.name
}

export const create = (env?: Env) => {
  const later = () => new Map()
  later()
  return new App(env)
}

namespace Inner {
  export function deep(): void {}
}
declare global {
  const AMBIENT: string
}
function local() {}
export { local as shared }

describe('App', () => {
  const app = create()
  it.each([1])('answers', async () => {
    await app.fetch()
  })
})
"""

JAVASCRIPT = """\
// Views for the shop.

const path = require('path')
const { load, save: store } = require('./disk')

function View(name) {
  this.name = name
}
View.prototype.render = function (options = {}) {
  for (;;) {}
  return <Page.Body title="x"> hello <div {...options} /></Page.Body>
}
exports.size = 0X1F
module.exports = { View, open: load, close() {}, make: () => new (class {})() }
"""

GO = """\
// Package store keeps things.
package store

//go:build linux

import (
	"fmt"
	_ "embed"
	. "example.org/dots"
	kv "example.org/keys/v2"
	"gopkg.in/yaml.v3"
)

const (
	Low Level = iota
	// High is the most.
	High
)

var Default, spare = New(), 2

type Level int

// Store holds values.
type Store[T any] struct {
	*kv.Base
	Name, path string `json:"name"`
}

type Saver interface {
	fmt.Stringer
	Save(key string) error
}

func New() *Store[int] { return &Store[int]{Name: "x"} }

func (s *Store[T]) Save(key string, more ...int) (err error) {
	helper := helper(key)
	var other kv.Key
	for i, item := range more {
		s.write(i, item, helper, other.Text())
	}
	switch v := any(s).(type) {
	case Saver:
		v.Save(`raw`)
	}
	new(Level).Set(err.(Saver).Save)
	return nil
}
"""

RUST = """\
//! Walks folders.

use crate::{dir::{self, Entry as Item}, util::*};
pub use self::inner::deep;
extern crate log as logging;
#[path = "other.rs"]
pub mod errors;

/// The most levels.
pub const DEPTH: usize = 3;
pub type Items = Vec<Item>;

#[derive(Clone, Debug)]
pub struct Walk<'a, T> {
    pub(crate) root: &'a T,
    items: Items,
}

pub enum Step { Down { by: u8 }, Up }

pub trait Visit: Sized {
    type Out;
    fn visit(&self) -> Self::Out;
}

impl<T> Walk<'_, T> {
    pub fn new(root: &T) -> Self {
        let config = config::load(root);
        let Walk { items, root: top } = Self::empty();
        for item in items.0 {
            assert!(check(item), "{DEPTH}", dir::Entry::new().len());
        }
        match config {
            Step::Up | Step::Down { .. } if top => |x: u8, y| { x + y },
            other => crate::fail::<u8>(&other),
        }
        Walk { root, items: r#"raw"# }
    }
}

impl<T> Iterator<Item = u8> for Walk<'_, T> {
    async fn next(&mut self) -> Option<Item> {
        self.items.pop()
    }
}

#[macro_export]
macro_rules! walk { ($p:expr) => { Walk::new($p) }; }

extern "C" {
    fn native();
}

mod inner {
    pub fn deep() { super::native() }
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn walks() { walk!("."); }
}
"""

JAVA = """\
/* Copyright Example. */

// Orders and their totals.
package shop.orders;

import static shop.Money.round;
import shop.items.*;
import java.util.List;

/** An order. */
@Entity(name = "orders")
public class Order<T> extends Base<T> implements Priced, shop.Named {
    private static final int LIMIT = 3, SPARE = 4;

    public Order(Item first, String... notes) {
        super.init();
        this.first = new Item();
    }

    @Override
    public Money total(List<Item> items) throws Failure {
        int size = size();
        var sum = new Money();
        outer:
        for (Item item : items) {
            sum.add(item.price(), (a, b) -> a, c -> c, (Item d) -> d, Item::name, Item::new);
            if (item instanceof Gift gift) { gift.wrap(); break outer; }
        }
        switch (mode) { case QUICK: ((Gift) first).send("a/b"); }
        run(new Runnable() { int n; public void run() { inherited(n); } });
        return round(sum, size);
    }

    enum Mode { QUICK(1), SLOW; void run() {} }
    record Line(Item item) {}
    interface Listener { int ALL = 1; void heard(); }

    @Test
    void totals() { class Local {} }
}
"""

CSHARP = """\
global using static Shop.Money.Rules;
using Lines = System.Collections.Generic.List<Shop.Line>;

[assembly: InternalsVisibleTo("Shop.Tests")]

namespace Shop.Orders;

/// <summary>What a <see cref="Customer"/> buys.</summary>
[Table("orders", Schema = "shop")]
public sealed partial class Order<T>(int size, IStore store) : Entity<T>(size), IPriced
    where T : class, new()
{
    const int Most = 30, Least = 1;
    public event EventHandler Paid;
    public required Line[]? Items { get; private set; } = null;
    public int this[int index] => Items[index].Count;
    public static implicit operator int(Order<T> order) => order.Count;
    public Order(params string[] tags) : this(Most, store: null) { }

    async Task<(int sum, Line last)> IPriced.Total<U>(Rate rate, out int tax)
#if FAST
        => Quick(rate);
#else
        => Slow(rate);
#endif

    string Describe(object thing, int width = 2)
    {
        var line = new Line(width) { Note = "gift", Tags = { first } };
        foreach (var (key, value) in store?.All<Line>() ?? [])
            Log($"{key:F2} is {value}", out var seen);
        if (thing is Line { Count: 1, Product.Name: var name } only) goto done;
        var names = from item in Items let size = item.Count select new { Size = size };
        done: return Twice(this, each => each.Name) switch { 0 => @"none", _ => null };
        int Twice(Order<T> order, Func<Line, string> pick) => (line with { Count = 2 }).Count;
    }
}

public record struct Line(int Count, string Note = "");
enum State : byte { [Obsolete] Open = 1, Closed }
delegate void Notify<T>(T sender);
"""

KOTLIN = """\
@file:JvmName("Orders")
package com.shop

import com.shop.pay.Till as Register
import java.util.*

@Target(AnnotationTarget.CLASS)
annotation class Audited

/** An order at the café. */
@Audited
data class Order<T>
private constructor(@get:Keep val id: Int, vararg tags: String) : Base(id), Store by disks.first() {
    private var set = 0
    val lines: List<Line> get() = load<Line>(id)

    fun total(tax: Int = 0): Int = lines.sumOf { it.price } + tax

    companion object { const val LIMIT = 3 }
}

enum class Mode(val code: Char) { OPEN('o') { override fun shut() {} }, SHUT('s') }

@JvmName("describe") suspend fun Order<*>.label(name: String?): String {
    if (!lines.isEmpty()) open(Register())
    return when (val known = name) {
        is String if known.isBlank() -> "$LIMIT of ${total(tax = 1)}"
        else -> name ?: error("none")
    }
}
"""

MARKDOWN = """\
---
title: x
---
# The `shop` guide #

![badge](x.png)

Sells [things](docs/things.md)
to people.

Later text calls `Order.total()` from `shop/order.py`.

Set up
------

```python
# not a heading
make_order(1)
```
Use load_key here.
"""

ALL = {
    "a.py": PYTHON,
    "a.ts": TYPESCRIPT,
    "a.jsx": JAVASCRIPT,
    "a.go": GO,
    "a.rs": RUST,
    "A.java": JAVA,
    "a.cs": CSHARP,
    "a.kt": KOTLIN,
    "a.md": MARKDOWN,
}
