"""Starting and ending quickly, which counts where a study starts hundreds of processes."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """Importing PyTorch makes many objects that stay, and searching them takes two fifths of its time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
