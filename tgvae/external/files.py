"""The files that an outside model's output depends on. Call these from the project's folder."""

import sys
from pathlib import Path

from tgvae.lineage.code import imports_of, module_file


def source_files(module: str) -> list[Path]:
    """The module's file, and those of the user's own that it imports. Nothing is imported to find them."""
    project = Path.cwd()
    root = next((root for root in (project, *map(Path, sys.path)) if module_file(module, root)), None)
    if not root:
        return [project / (module.replace(".", "/") + ".py")]
    package = module.partition(".")[0]
    found: dict[Path, None] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        # An installed model lies among other people's libraries, which count for no step.
        is_own = root == project or name.partition(".")[0] == package
        if is_own and (path := module_file(name, root)) and path not in found:
            found[path] = None
            waiting += _imports(name, path)
    return [path.absolute() for path in found]


def _imports(module: str, path: Path) -> list[str]:
    try:
        return imports_of(module, path)
    except (SyntaxError, ImportError):  # running it will show the user where
        return []
