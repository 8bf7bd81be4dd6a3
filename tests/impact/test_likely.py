from freshgraph.index.code_index import CodeIndex
from freshgraph.selection.ranking import Ranking
from tests.support.change import project, replace

FILES = project("""
    --- cart.py
    def price(): return 1
    def total(): return price()
    def checkout(): return total()
    def spare(): return 1
    --- test_a_far.py
    from cart import checkout
    def test(): checkout()
    --- test_b_middle.py
    from cart import total
    def test(): total()
    --- test_c_near.py
    from cart import price
    def test(): price()
    def test_again(): price()
    --- sub/test_cart.py
    import cart
""")


def test_nearer_tests_come_first_and_the_short_list_is_short(cli, make_repo):
    repo = make_repo(FILES)
    replace(repo, "cart.py", "return 1", "return 2")
    assert cli(repo, "tests").out.split() == ["test_c_near.py", "test_b_middle.py", "test_a_far.py"]
    assert cli(repo, "tests", "--likely").out.split() == ["test_c_near.py", "test_b_middle.py"]


def test_a_test_that_changed_with_the_code_comes_first(cli, make_repo):
    repo = make_repo(FILES)
    replace(repo, "cart.py", "return 1", "return 2")
    replace(repo, "test_a_far.py", "checkout()", "assert checkout()")
    assert cli(repo, "affected", "--json").json["changed"][0]["tests"][0] == "test_a_far.py"


def test_for_a_symbol_and_for_files(make_repo):
    with make_repo(FILES).workspace() as ws:
        index = CodeIndex(ws, ws.head())
        ranking = Ranking(index)
        assert ranking.likeliest(*index.symbols("cart.py", "total"))[0].path == "test_b_middle.py"
        assert ranking.likeliest(*index.symbols("cart.py", "spare")) == []
        assert ranking.of_file("cart.py")[:2] == ["sub/test_cart.py", "test_a_far.py"]


def test_the_index_of_names_answers_alike_after_many_questions(make_repo):
    with make_repo(FILES).workspace() as ws:
        mentions = CodeIndex(ws, ws.head()).mentions
        assert not any(mentions.using(f"absent{number}") for number in range(200))
        assert mentions.using("total") == ["cart.py", "test_b_middle.py"]
