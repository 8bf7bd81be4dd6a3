"""A partial type checker for TypeScript, which reports only what the compiler surely refuses.

Outlines cannot hold type arguments, or the type that a callback takes from its context, so this
reads syntax trees. Imports are still followed by the resolver. Whatever it cannot work out, such
as a conditional type or a package's type, is `ANY`, which fits everything.

Each class extends the one before it:

| names.py       | what a name means, through scopes and imports   |
| written.py     | the type that an annotation stands for          |
| declared.py    | the members of interfaces and classes           |
| values.py      | the type of an expression                       |
| guards.py      | where a type guard may narrow it                |
| calls.py       | overloads and type arguments                    |
| fit.py         | why a value does not fit a type                 |
| checker.py     | the walk through a definition, and its faults   |

`library.d.ts` declares what is known of arrays, promises and a few packages, and `words.py`
puts the findings into words.
"""
