"""Calls one hook of a project's build backend for pip, and writes its answer to a file."""

import contextlib
import functools
import importlib
import io
import os
import site
import sys

work, hook, backend, *backend_path = sys.argv[1:]

# The build sees the packages that it asked for, and none that are installed.
sys.path[:] = [*map(os.path.abspath, backend_path), *(p for p in sys.path if p.startswith("/usr/lib/") and "site-packages" not in p)]
site.addsitedir(os.path.join(work, "site"))
module, _, attribute = backend.partition(":")
hooks = functools.reduce(getattr, filter(None, attribute.split(".")), importlib.import_module(module))

log = io.TextIOWrapper(io.BytesIO(), write_through=True)
try:
    with contextlib.redirect_stdout(log), contextlib.redirect_stderr(log):
        if hook == "build_editable":
            answer = hooks.build_editable(work)
        else:
            answer = "\n".join(getattr(hooks, hook, list)())
except BaseException:
    sys.stderr.buffer.write(log.buffer.getvalue())
    raise

with open(os.path.join(work, "result"), "w") as result:
    result.write(answer)
