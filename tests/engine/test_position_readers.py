"""The early stop rests on knowing every place where Graphify does more with a line than copy it."""

import ast
from importlib.util import find_spec
from pathlib import Path

KEY = "source_location"
# The modules that resolution and assembly run.
MODULES = ["extract.py", "build.py", "*_resolution.py", "*_dispatch.py", "extractors/*.py"]

ACCOUNTED_FOR = {
    "only whether there is one": {"_is_ast_tier", "build_from_json"},
    "equality or order within one file": {
        "_apply_symbol_resolution_facts",
        "_merge_swift_extensions",
        "_resolve_java_type_references",
        "resolve_ruby_member_calls",
    },
    "a rule of its own": {
        "_evidence_sort_key",
        "_merge_go_package_types",
        "_park_unresolved_member_call",
        "_resolve_java_member_calls",
        "_resolve_kotlin_member_calls",
        "_suppress_ambiguous_python_imports",
    },
    "languages whose lines may not move": {
        "CppTypeLookup",
        "CsharpNameResolver",
        "_build_csharp_type_def_index",
        "_canonicalize_csharp_namespace_nodes",
        "_merge_cpp_forward_classes",
        "_merge_cpp_member_declarations",
        "_merge_csharp_partial_class_nodes",
        "_merge_decl_def_classes",
        "_resolve_cross_file_csharp_imports",
        "_stamp_cpp_condition_provenance",
        "resolve_dfm_handlers",
    },
    "inside one file's extraction": {
        "_extract_generic",
        "_recover_cpp_conditional_initializers",
        "_xaml_codebehind_symbols",
        "extract_json",
    },
    "not part of a build": {"graph_has_legacy_ids"},
}


def is_key(node):
    return isinstance(node, ast.Constant) and node.value == KEY


def reads_a_position(node):
    """Whether it names the key anywhere but in `{"source_location": ...}`."""
    children = ast.iter_child_nodes(node)
    if isinstance(node, ast.Dict):
        children = [v for k, v in zip(node.keys, node.values, strict=True) if not is_key(k)]
    return is_key(node) or any(map(reads_a_position, children))


def test_every_reader_of_positions_is_accounted_for():
    package = Path(find_spec("graphify").origin).parent
    sources = (path.read_bytes() for pattern in MODULES for path in package.glob(pattern))
    readers = {
        definition.name
        for source in sources
        for definition in ast.parse(source).body
        if hasattr(definition, "name") and reads_a_position(definition)
    }
    assert readers == set().union(*ACCOUNTED_FOR.values())
