"""import-linter's contracts miss a cycle that passes through a package's `__init__`."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_through_others():
    """The graph includes imports inside functions and under TYPE_CHECKING."""
    graph = grimp.build_graph("onoma", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the modules
    assert order.index("onoma.errors") < order.index("onoma.cli.application")
