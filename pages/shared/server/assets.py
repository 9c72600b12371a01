"""Our own scripts and styles, and Plotly.js from its wheel: served once, then cached for good."""

import gzip
import hashlib
import mimetypes
from functools import cache
from pathlib import Path

import plotly
from starlette.requests import Request
from starlette.responses import Response

PAGES = Path(__file__).parents[2]
FILES = {
    "plotly.min.js": Path(plotly.__file__).parent / "package_data" / "plotly.min.js",
    **{
        path.relative_to(PAGES).as_posix(): path
        for kind in ("js", "css", "svg")
        for path in sorted(PAGES.rglob(f"*.{kind}"))
    },
}

# A change to any file changes every address, so no browser mixes old and new modules.
_stamps = [(name, path.stat().st_size) for name, path in FILES.items()]
_ours = b"".join(path.read_bytes() for path in FILES.values() if PAGES in path.parents)
FOLDER = f"knn/assets/{hashlib.sha256(repr(_stamps).encode() + _ours).hexdigest()[:12]}/"


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(FILES[name].read_bytes(), compresslevel=4)


def serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in FILES:
        return Response(status_code=404)
    # Windows takes its types from the registry, where .js is often text/plain.
    kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(FILES[name].read_bytes(), media_type=kind, headers=headers)
    headers["Content-Encoding"] = "gzip"
    return Response(_compressed(name), media_type=kind, headers=headers)
