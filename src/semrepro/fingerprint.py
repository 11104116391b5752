"""Hashes of what code does, independent of comments, docstrings, formatting and the install location."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from semrepro.bundled_files import SCRIPTS
from semrepro.errors import InputError

PACKAGE = Path(__file__).parent
LIBRARIES = (
    "matplotlib",
    "mne",
    "mne_bids",
    "numba",
    "numpy",
    "pandas",
    "pyriemann",
    "safetensors",
    "scipy",
    "sklearn",
    "torch",
)
"""Packages whose version is recorded in the provenance instead of hashed, so that an upgrade reruns nothing."""

SourceSummary = tuple[str, list[str]]
"""The hash of a file's code, and the modules that it imports."""


@cache
def _find_search_directory(top_level_name: str) -> Path | None:
    """The directory that holds a top-level module or package, found without importing it."""
    if top_level_name == PACKAGE.name:
        return PACKAGE.parent
    if not top_level_name.isidentifier() or top_level_name in sys.stdlib_module_names or top_level_name in LIBRARIES:
        return None
    spec = importlib.util.find_spec(top_level_name)
    location = spec and next(iter(spec.submodule_search_locations or [spec.origin or ""]))
    return Path(location).parent if location else None


def _list_source_files(directory: Path, parts: list[str]) -> Iterator[Path]:
    for depth in range(1, len(parts) + 1):
        stem = directory.joinpath(*parts[:depth])
        yield from (file for file in (stem / "__init__.py", stem.with_suffix(".py")) if file.is_file())


@cache
def find_module_files(module: str) -> list[Path]:
    """The source files that importing `module` runs: its own, and each parent's `__init__.py`."""
    parts = module.split(".")
    directory = _find_search_directory(parts[0])
    return list(_list_source_files(directory, parts)) if directory else []


def _get_installed_package(file: Path) -> str | None:
    """The top-level package in site-packages that holds `file`. None for a plain module, or a file elsewhere."""
    roots = [parent for parent in file.parents[1:] if parent.name in {"site-packages", "dist-packages"}]
    return file.relative_to(roots[0]).parts[0] if roots else None


def _resolve_import(importer: Path, module: str) -> Iterable[Path]:
    """The files that an import runs, within semrepro or a user's own code. Other installed packages are left out."""
    if level := len(module) - len(module.lstrip(".")):
        return _list_source_files(importer.parents[level - 1], module[level:].split("."))
    if importer.is_relative_to(PACKAGE) or importer.parent == SCRIPTS:
        return find_module_files(module) if module.startswith(f"{PACKAGE.name}.") else []
    followed = {None, PACKAGE.name, _get_installed_package(importer)}
    return [file for file in find_module_files(module) if _get_installed_package(file) in followed]


class _DocstringStripper(ast.NodeTransformer):
    """Removes docstrings and `if TYPE_CHECKING` blocks, and collects the modules that the rest imports."""

    def __init__(self) -> None:
        self.modules: set[str] = set()

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if getattr(node.test, "id", "") == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> ast.AST:
        self.modules.update(alias.name for alias in node.names)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        parent = "." * node.level + (f"{node.module}." if node.module else "")
        self.modules.update(parent + alias.name for alias in node.names)
        return node

    def visit(self, node: ast.AST) -> ast.AST:
        # Expressions hold no statements, and skipping them is several times faster.
        return node if isinstance(node, ast.expr) else super().visit(node)


@cache
def summarize_source(file: Path) -> SourceSummary:
    stripper = _DocstringStripper()
    try:
        tree = ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}. Fix the syntax error.") from None
    # `ast.dump` differs between Python versions; `ast.unparse` does not.
    text = ast.unparse(stripper.visit(tree))
    return hashlib.sha256(text.encode()).hexdigest(), sorted(stripper.modules)


@cache
def _resolve_imports(importer: Path, modules: tuple[str, ...]) -> set[Path]:
    return {file for module in modules for file in _resolve_import(importer, module)}


def compute_code_hashes(
    files: Iterable[Path], summarize: Callable[[Path], SourceSummary] = summarize_source
) -> dict[Path, str]:
    """A hash for each of `files` and for each module that they import, directly or not, other than libraries."""
    hashes: dict[Path, str] = {}
    pending = list(files)
    while pending:
        file = pending.pop()
        if file not in hashes:
            hashes[file], modules = summarize(file)
            pending.extend(_resolve_imports(file, tuple(modules)))
    return hashes


def get_source_name(file: Path) -> str:
    """A source file's name, independent of the install location."""
    if file.parent == SCRIPTS:
        return f"scripts/{file.name}"
    return file.relative_to(PACKAGE).as_posix() if file.is_relative_to(PACKAGE) else file.name
