# mypy: allow-untyped-defs, allow-untyped-calls, allow-subclassing-any
"""A pipeline for functions that are only ever inlined.

Numba optimises each function, with all that it calls, and makes machine code of it. For a tree of
small methods that is much of the compile time, and only the root's machine code is ever run.
"""

from types import SimpleNamespace

from numba.core import codegen, compiler, environment


class InlinedLibrary(codegen.JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda name, env: None)

    def get_pointer_to_function(self, name):
        return 0

    def _optimize_final_module(self):
        pass

    def _finalize_final_module(self):
        self._finalize_dynamic_globals()
        self._finalized = True


class InlinedCompiler(compiler.Compiler):
    def __init__(self, typingctx, targetctx, library, *others):
        inlined = InlinedLibrary(targetctx.codegen(), "inlined")
        super().__init__(typingctx, targetctx, inlined, *others)


def link_environments(result):
    """Give the root's code the Python objects that its inlined functions need, as `print` does."""
    for variable in result.library._final_module.global_variables:
        if (found := environment.lookup_environment(variable.name)) is not None:
            result.library.codegen.set_env(variable.name, found)
