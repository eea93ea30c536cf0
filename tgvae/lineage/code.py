"""A digest of the code behind a step. It changes with what the step does, not with comments or layout."""

import ast
import hashlib
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# These move files about, describe them, or choose a job's settings and inputs, which are compared anyway.
BOOKKEEPING = ("tgvae.errors", "tgvae.files", "tgvae.lineage", "tgvae.pipeline", "tgvae.progress")
DATA = (".csv", ".css", ".html")


@cache
def code_digest(*modules: str) -> str:
    """Digest `modules`, all that they import from this package, and the data files that they name."""
    texts = [_normal_form(name) for name in sorted(reach(*modules))]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


def reach(*modules: str) -> set[str]:
    """The modules of this package that `modules` depend on, themselves included."""
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += _own_imports(name)
    return found


def module_file(module: str, root: Path) -> Path | None:
    place = root.joinpath(*module.split("."))
    return next(filter(Path.is_file, (Path(f"{place}.py"), place / "__init__.py")), None)


def imports_of(module: str, path: Path) -> list[str]:
    """Every name that `module` imports, anywhere in it. Those after `from` may be no modules."""
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    found = [package] if package else []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            found += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
    return found


@cache
def _own_imports(module: str) -> list[str]:
    names = imports_of(module, _path(module))
    ours = [name for name in names if name.startswith("tgvae.") and not name.startswith(BOOKKEEPING)]
    return [name for name in ours if module_file(name, PACKAGE.parent)]


def _path(module: str) -> Path:
    path = module_file(module, PACKAGE.parent)
    assert path, f"There is no module {module}."
    return path


@cache
def _normal_form(module: str) -> str:
    """Its code without comments, docstrings and a step's declaration, and then the data that it names."""
    path = _path(module)
    tree = ast.parse(path.read_bytes())
    data_files = {file.name: file for file in path.parent.iterdir() if file.suffix in DATA}
    data = ""
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = [d for d in node.decorator_list if not ast.unparse(d).startswith("step(")]
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value in data_files:
            data += data_files[node.value].read_text("utf-8")
    return ast.unparse(tree) + data


def _is_docstring(statement: ast.stmt) -> bool:
    """Also that of a field, which follows it."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
