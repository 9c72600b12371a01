"""A project's file: a zip archive of one JSON document and the visitor's own files, unchanged.

It is written and read in memory. It may come from anywhere, so every size is checked before
anything is unpacked.
"""

import io
import zipfile
from collections.abc import Mapping

from knn_core.support.checks import InputError
from knn_core.support.progress import SILENT, Progress
from knn_core.table.grid import DAMAGE, MAX_BYTES, check_bytes
from pages.shared.session import record
from pages.shared.session.record import Record
from pages.shared.session.screen import to_json

ENDING = ".knn"
CONTENTS = "knn-project.json"  # the first member, by which even a truncated project is known
MAX_CONTENTS = 16 * 2**20  # bytes
MOST_MEMBERS = 10_000  # generous, since the members of a workbook in the project are counted too
BLOCK = 2**20  # bytes between reports of progress

NOT_A_PROJECT = f"It is not a KNN Explorer project. A project's name ends in {ENDING}."
TRUNCATED = "The project is incomplete. Perhaps its download was interrupted."
DAMAGED = "The project is damaged: {}."

_MEMBER, _LISTING, _END = b"PK\x03\x04", b"PK\x01\x02", b"PK\x05\x06"  # zip's signatures
_FIRST_NAME = 30  # where the name of an archive's first member begins
_END_WITHIN = 2**16 + 22  # bytes from the end of an archive


def starts_as_project(data: bytes) -> bool:
    return data.startswith(_MEMBER) and data.startswith(CONTENTS.encode(), _FIRST_NAME)


def pack(contents: Record, files: Mapping[str, bytes], progress: Progress = SILENT) -> bytes:
    """The archive's bytes. Raises InputError if the project would be too large to open again."""
    members, packed = {CONTENTS: to_json(contents).encode(), **files}, io.BytesIO()
    _check_sizes({name: len(data) for name, data in members.items()})
    _check_values(members[CONTENTS])
    done, total = 0, sum(map(len, members.values()))
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            with archive.open(name, "w") as member:
                for start in range(0, len(data), BLOCK):
                    done += member.write(data[start : start + BLOCK])
                    progress.advance(done / total)
    check_bytes(packed.tell(), "With its files, the project")
    return packed.getvalue()


class Archive:
    """A project's file, open for reading. Each fault is an InputError that gives the cause."""

    def __init__(self, data: bytes) -> None:
        check_bytes(len(data), "The project")
        if not data:
            raise InputError("The file is empty.")
        is_project = starts_as_project(data)
        unlisted = (
            DAMAGED.format("its list of parts is unreadable") if is_project else NOT_A_PROJECT
        )
        if data.count(_LISTING) > MOST_MEMBERS:  # even listing the members would be slow
            raise InputError(NOT_A_PROJECT)
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except DAMAGE:
            if data.startswith(_MEMBER) and _END not in data[-_END_WITHIN:]:
                raise InputError(TRUNCATED) from None
            raise InputError(unlisted) from None
        if CONTENTS not in self._zip.namelist():
            raise InputError(unlisted)

    def contents(self) -> Record:
        _check_values(data := self.read(CONTENTS))
        with record.checked(DAMAGED.format(f"its part {CONTENTS} is not valid JSON text")):
            return record.parse(data)

    def read(self, name: str, progress: Progress = SILENT) -> bytes:
        if name not in self._zip.namelist():
            raise InputError(DAMAGED.format(f"its part {name} is missing"))
        listed, unpacked = self._zip.getinfo(name), io.BytesIO()
        _check_sizes({name: listed.file_size})
        # Only with these methods does the library stop unpacking at the size that is listed.
        if listed.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(DAMAGED.format(f"its part {name} is compressed in an unknown way"))
        try:
            with self._zip.open(listed) as member:
                while unpacked.write(member.read(BLOCK)):
                    progress.advance(unpacked.tell() / listed.file_size)
        except DAMAGE:
            raise InputError(DAMAGED.format(f"its part {name} is not as it was saved")) from None
        return unpacked.getvalue()


def _check_values(contents: bytes) -> None:
    if record.count_values(contents) > record.MOST_VALUES:
        raise InputError(
            f"The project's settings are larger than the limit of {record.MOST_VALUES:,} values."
        )


def _check_sizes(sizes: Mapping[str, int]) -> None:
    for name, size in sizes.items():
        if size > (limit := MAX_CONTENTS if name == CONTENTS else MAX_BYTES):
            raise InputError(
                f"The project's part {name} is larger than the limit of {limit >> 20} MB when it "
                "is unpacked."
            )
