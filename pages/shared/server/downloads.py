"""Files that a visitor saves. A job writes each file, and her tab then fetches it, once.

A file is held in memory, compressed. It belongs to its job, so it goes whenever the visitor's jobs
do: with her table, with Forget my file, or with her tab.
"""

import itertools
import zlib
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Protocol
from weakref import WeakKeyDictionary, WeakSet

import pandas as pd
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from knn_core.support.checks import InputError
from knn_core.support.progress import SILENT, Progress
from pages.shared.export.downloads import csv_blocks
from pages.shared.session import jobs
from pages.shared.session.job import Job
from pages.shared.session.screen import Reply
from pages.shared.session.workspace import Workspace, workspace

PREPARING = "Preparing the download "  # a job's label is this and the file's name
GZIP = 16 + zlib.MAX_WBITS
MOST_UNFETCHED = 3  # earlier files of one name, which a tab that lost its connection never fetches

Blocks = list[bytes]

# A tab fetches a file by its number, since two quick clicks make two files of one name.
_numbers, _counter = WeakKeyDictionary[Job, int](), itertools.count(1)


class Download(Hashable, Protocol):
    """All that a file is written from. It is a job's argument, so it must be hashable."""

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        """The file, a part at a time."""


@dataclass(frozen=True, eq=False)
class Csv:
    """A table and how to write it. Unlike a DataFrame, it can be a job's argument."""

    table: pd.DataFrame
    separator: str
    decimal: str

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        for text, done in csv_blocks(self.table, self.separator, self.decimal):
            yield text
            progress.advance(done)


def prepare(name: str, download: Download) -> None:
    """Begin to write a file, in place of any unfinished one of this name."""
    space, label = workspace(), PREPARING + name
    if (earlier := space.jobs.get((label, True))) and earlier.over.is_set():
        # The tab may be about to fetch it.
        space.jobs[f"{label} ({_numbers[earlier]})", True] = space.jobs.pop((label, True))
        for old in [job for job in _jobs_of(space) if job.label == label][:-MOST_UNFETCHED]:
            _remove(space, old)
    _numbers[jobs.start(label, _write, download, lasting=True)] = next(_counter)
    # Nobody will ask for the same result again, so it must not outlive the download.
    space.results.pop(_write, None)


def _write(download: Download, progress: Progress = SILENT) -> Blocks:
    packer = zlib.compressobj(1, wbits=GZIP)
    return [*map(packer.compress, download.blocks(progress)), packer.flush()]


def _jobs_of(space: Workspace) -> list[Job[Blocks]]:
    return [job for job in list(space.jobs.values()) if job in _numbers]


def _name_of(job: Job) -> str:
    return job.label.removeprefix(PREPARING)


def _remove(space: Workspace, job: Job) -> None:
    for key in [key for key, one in list(space.jobs.items()) if one is job]:
        space.jobs.pop(key, None)


class Reporter:
    """Tells one socket how its visitor's downloads are going."""

    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.preparing: dict[str, float] = {}  # the fraction that is written of each file
        self._announced = WeakSet[Job]()

    def update(self) -> list[Reply]:
        """Bring `preparing` up to date, and give a reply for each download that has ended."""
        current = _jobs_of(self.space)
        replies: list[Reply] = [
            {"notice": f"The download of {name} was stopped, because the data changed."}
            for name in self.preparing.keys() - set(map(_name_of, current))
        ]
        self.preparing = {}
        for job in current:
            if not job.done:
                self.preparing[_name_of(job)] = job.fraction
            elif job not in self._announced:
                self._announced.add(job)
                replies.append(self._outcome(_name_of(job), job))
        return replies

    def _outcome(self, name: str, job: Job) -> Reply:
        try:
            job.result()
        except (InputError, RuntimeError) as error:
            _remove(self.space, job)
            return {"notice": f"{name} could not be prepared. {error}"}
        return {"download": name, "number": str(_numbers[job])}


def take(space: Workspace, number: str) -> Blocks | None:
    """The file in gzip's format, if it is ready. The server then holds it no longer."""
    job = next((job for job in _jobs_of(space) if str(_numbers[job]) == number), None)
    try:
        blocks = job.final if job else None
    except (InputError, RuntimeError):  # the socket gives the reason
        return None
    if job and blocks:
        _remove(space, job)
    return blocks


async def serve(find: Callable[[str], Workspace | None], request: Request) -> Response:
    """`find` gives the workspace that has a token."""
    # The token is not in the address, which logs and the browser's list of downloads would keep.
    space = find(request.headers.get("x-knn-token", ""))
    if not space or not (blocks := take(space, request.query_params.get("number", ""))):
        return Response(status_code=404, headers={"Cache-Control": "no-store"})

    async def body() -> AsyncIterator[bytes]:
        for block in blocks:
            yield block

    headers = {
        "Content-Encoding": "gzip",
        "Content-Length": str(sum(map(len, blocks))),
        "Cache-Control": "no-store",
        "X-Accel-Buffering": "no",  # or nginx would put a large file on its disk
    }
    return StreamingResponse(body(), headers=headers, media_type="application/octet-stream")


def save_csv(file_name: str, table: pd.DataFrame, separator: str = ",", decimal: str = ".") -> None:
    """Have the browser save a table as CSV, when a job has written it. Call this from a command."""
    prepare(file_name, Csv(table, separator, decimal))
