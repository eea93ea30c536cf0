"""A digest of the code behind a step. It changes with what the step does, not with comments or layout."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# These move files about and describe them. They cannot change a result, so editing them reruns nothing.
BOOKKEEPING = ("tgvae.errors", "tgvae.files", "tgvae.layout", "tgvae.lineage", "tgvae.progress")
DATA = (".csv", ".css", ".html")


@cache
def code_digest(*modules: str) -> str:
    """Digest `modules`, all that they import from this package, and the data files that they name."""
    return hashlib.sha256("\0".join(_parse(name)[0] for name in sorted(reach(*modules))).encode()).hexdigest()


def reach(*modules: str) -> set[str]:
    """The modules of this package that `modules` depend on, themselves included."""
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += _parse(name)[1]
    return found


def _path(module: str) -> Path:
    return PACKAGE.parent / (module.replace(".", "/") + ".py")


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    """A module's code in a normal form, and its imports from this package."""
    path = _path(module)
    tree = ast.parse(path.read_bytes())
    data_files = {file.name: file for file in path.parent.iterdir() if file.suffix in DATA}
    imports, data = [], ""
    for node in ast.walk(tree):
        match node:
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(node) is not None:
                del node.body[0]
            case ast.Import(names=names):
                imports += [alias.name for alias in names]
            case ast.ImportFrom(module=str(parent), names=names):
                imports += [parent, *(f"{parent}.{alias.name}" for alias in names)]
            case ast.Constant(value=str(name)) if name in data_files:
                data += data_files[name].read_text("utf-8")
    ours = [name for name in imports if name.startswith("tgvae.") and not name.startswith(BOOKKEEPING)]
    return ast.unparse(tree) + data, [name for name in ours if _path(name).is_file()]
