from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_cycle():
    """grimp also counts imports inside functions and under TYPE_CHECKING."""
    graph = grimp.build_graph("freshgraph", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "freshgraph.hints.render" in imports["freshgraph.hints.update"]  # inside a function
    TopologicalSorter(imports).prepare()  # raises CycleError, which names the files
