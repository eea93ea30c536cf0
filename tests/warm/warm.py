"""The tests start hundreds of processes, which would spend most of their time on importing libraries.

So a server imports those once, but nothing of tgvae, and forks for each process that hands itself over.
A test of signals, limits or threads unsets SOCKET, and gets plain processes.
"""

import json
import os
import signal
import socket
import sys
from pathlib import Path

SOCKET = "TGVAE_TEST_SERVER"
MODULES = ("snakemake", "tgvae", "tgvae.cli.job")  # as in `python -m MODULE`
LIBRARIES = """matplotlib.figure nltk pandas pydantic rouge_score.rouge_scorer sacrebleu safetensors.torch
sklearn.decomposition sklearn.manifold snakemake.api snakemake.cli torch"""
is_server = False


def hand_over():
    """Called as Python starts. The process then only waits, and ends as its stand-in does."""
    flag, module = [*sys.orig_argv, "", ""][1:3]
    if is_server or not os.environ.get(SOCKET) or flag != "-m" or module not in MODULES:
        return
    with socket.socket(socket.AF_UNIX) as server, server.makefile("rw") as stream:
        server.connect(os.environ[SOCKET])
        socket.send_fds(server, [b"."], [1, 2])
        process = [sys.orig_argv, sys.executable, sys.path, str(Path.cwd()), dict(os.environ)]
        print(json.dumps(process), file=stream)
        stream.flush()
        status = stream.readline()
    if not status:
        os.kill(os.getpid(), signal.SIGKILL)
    os._exit(int(status))


def stand_in(connection):
    import atexit
    import importlib
    import runpy
    import traceback

    for own, given in enumerate(socket.recv_fds(connection, 1, 2)[1], 1):
        os.dup2(given, own)
    sys.orig_argv, sys.executable, path, folder, environment = json.loads(connection.makefile().readline())
    sys.argv = sys.orig_argv[2:]
    sys.path[:] = [folder, *path]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.modules.pop("sitecustomize", None)
    importlib.import_module("sitecustomize")
    status = 0
    try:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    except SystemExit as end:
        status = end.code or 0
    except Exception:
        status = traceback.format_exc()
    if isinstance(status, str):
        print(status, file=sys.stderr)
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    connection.sendall(b"%d\n" % status)


def serve(address):
    import gc
    import importlib
    import socketserver

    global is_server
    is_server = True
    with socketserver.ForkingUnixStreamServer(address, lambda connection, *_: stand_in(connection)) as server:
        print("listening", flush=True)
        gc.disable()
        for library in LIBRARIES.split():
            importlib.import_module(library)
        gc.freeze()
        gc.enable()
        server.serve_forever()
