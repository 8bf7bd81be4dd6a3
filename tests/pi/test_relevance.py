import pytest

from freshgraph.pi.relevance import folders_in_prompt

FILES = {
    "README.md",
    "backend/README.md",
    "backend/app/crud.py",
    "backend/app/api/deps.py",
    "backend/app/api/routes/login.py",
    "frontend/src/routes/login.tsx",
    "frontend/src/hi.ts",
    "tests/routes/login.py",
    "old notes/plan.md",
    *(f"plugins/p{n}/index.ts" for n in range(4)),
}
DEFINED = {"get_user": ["backend/app/api/deps.py"], "Crud": ["backend/app/crud.py"]}


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("hi", []),
        ("What is in backend/app/api/?", ["backend/app/api"]),
        ("See /home/me/shop/backend/README.md.", ["backend"]),
        ("See @./backend/app/crud.py:12", ["backend/app"]),
        ("See backend\\app\\crud.py", ["backend/app"]),
        ("Write api/routes/new.py", ["backend/app/api/routes"]),
        ("Fix deps.py", ["backend/app/api"]),
        ("Add a route", ["backend/app/api/routes", "frontend/src/routes"]),
        ("Explain the frontend's routes", ["frontend", "frontend/src/routes"]),
        ("Fix the route tests", ["tests", "tests/routes"]),
        ("Login is slow", ["backend/app/api/routes", "frontend/src/routes"]),
        ("Why is get_user slow?", ["backend/app/api"]),
        ("Rename `Crud`", ["backend/app"]),
        ("Tidy old notes/", ["old notes"]),
        ("Fix the index", []),
        ("Fix the index of p2", ["plugins/p2"]),
    ],
)
def test_the_folders_of_a_prompt(prompt, expected):
    found = folders_in_prompt(prompt, FILES, lambda name: DEFINED.get(name, []))
    assert sorted(found) == expected
