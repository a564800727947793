"""Archives as downloaded, unpacked to a scratch folder that no member can leave."""

import bz2
import errno
import gzip
import io
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.errors import InputError
from rumorgraph.progress import track

MAX_DEPTH = 2  # RumourEval 2019 comes as zip files inside a tar file
MAX_FOLDERS = 64  # above one member
MAX_HEADER = 1 << 20  # bytes
FREE_MEMBERS = 50_000  # and one more for every MEMBER_BYTES of the archive
MEMBER_BYTES = 16

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_IS_JUNK = re.compile(r"(^|/)(\._|__MACOSX/)").search  # half of what macOS packs
_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open,
}  # fmt: skip
# zipfile raises RuntimeError for a password, and NotImplementedError for an unknown method.
_DAMAGED = (
    tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, RuntimeError,
    ValueError, OverflowError, OSError,
)  # fmt: skip
_OF_THE_DISK = (errno.ENOSPC, errno.EFBIG, errno.EIO, errno.EACCES, errno.EROFS)


def readable(paths: Sequence[Path], scratch: Path) -> dict[Path, Path]:
    """Each path's readable form, mapped to the path: itself, or a folder for its members."""
    return {
        scratch / str(number) / (_ARCHIVE.sub("", path.name).strip(".") or "archive")
        if _is_archive(path)
        else path: path
        for number, path in enumerate(paths)
    }


def unpack(paths: dict[Path, Path], options: ImportOptions) -> None:
    for folder, path in paths.items():
        if folder != path:
            _check_not_a_page(path)
            _Unpacker(path, options).unpack(path, folder, 1)


def as_named(paths: dict[Path, Path], message: str) -> str:
    """The message with the user's archives in place of their scratch folders."""
    for readable, named in paths.items():
        message = message.replace(str(readable), str(named))
    return message


def _check_not_a_page(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(1000)
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|\?xml)", start, re.IGNORECASE):
        raise InputError(
            f"{path} is a web page and no archive, such as a host's warning or login page. "
            "Download the file with a browser."
        )


def _is_archive(path: Path) -> bool:
    return path.is_file() and bool(_ARCHIVE.search(path.name))


@contextmanager
def _intact(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGED as error:
        if isinstance(error, OSError) and error.errno in _OF_THE_DISK:
            raise
        raise InputError(f"Cannot unpack {path}: {str(error)[:300]}. Download it again.") from error


class _InSmallReads(io.BufferedReader):
    """tarfile reads a header into memory, whatever size it claims."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size < MAX_HEADER:  # Python 3.13 reads 1 MB at a time
            raise tarfile.ReadError(f"a member's header is over the limit of {MAX_HEADER >> 20} MB")
        return super().read(size)


@contextmanager
def _tar(path: Path) -> Iterator[tarfile.TarFile]:
    """Its name may not say how it is compressed: PHEME's .tar.bz2 is gzip."""
    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(3), open)
    with (
        _InSmallReads(opener(path, "rb")) as plain,
        tarfile.open(fileobj=plain, mode="r:") as members,
    ):
        yield members


class _Unpacker:
    """Holds one archive, and those inside it, to one limit."""

    def __init__(self, path: Path, options: ImportOptions) -> None:
        self.path = path
        self.options = options
        self.packed = path.stat().st_size
        self.size = 0
        self.members = 0
        self.folders: set[Path] = set()

    def unpack(self, archive: Path, folder: Path, depth: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        inner = []
        with _intact(self.path):
            for name, content in track(self._files(archive), f"Unpacking {archive.name}"):
                if _IS_JUNK(name):
                    continue
                target = self._target(folder, name)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file, 1 << 16)
                if _ARCHIVE.search(name) and not target.name.startswith("."):
                    inner.append(target)
        for path in dict.fromkeys(inner) if depth < MAX_DEPTH else ():
            self.unpack(path, path.with_name(_ARCHIVE.sub("", path.name)), depth + 1)
            path.unlink()

    def _files(self, archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
        """Regular files only, so nothing unpacked can be a link to elsewhere."""
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as packed:
                entries = [entry for entry in packed.filelist if not entry.filename.endswith("/")]
                self._admit(len(entries), sum(entry.file_size for entry in entries))
                for entry in entries:
                    with packed.open(entry) as stream:
                        yield entry.filename, stream
            return
        with _tar(archive) as members:
            while member := members.next():
                members.members.clear()  # type: ignore[attr-defined]  # it would keep them all
                self._admit(1, abs(member.size))
                if member.issym() or member.islnk():
                    raise InputError(
                        f"{self.path} holds a link, {member.name!r}, which could lead out of it. "
                        "If you trust it, unpack it yourself and name the folder."
                    )
                if member.isfile() and (content := members.extractfile(member)):
                    yield member.name, content

    def _admit(self, members: int, size: int) -> None:
        self.members += members
        self.size += size
        self.options.check_unpacked(self.path, self.packed, self.size)
        if self.members > (limit := FREE_MEMBERS + self.packed // MEMBER_BYTES):
            raise InputError(
                f"{self.path} has over {limit:,} members, the limit for its size. "
                "If you trust it, unpack it yourself and name the folder."
            )

    def _target(self, folder: Path, name: str) -> Path:
        inside = PurePosixPath(name.replace("\\", "/"))
        target = folder.joinpath(*inside.parts)
        if ".." in inside.parts or not inside.parts or not target.is_relative_to(folder):
            raise InputError(
                f"{self.path} has a member that would lie outside it: {name[:200]!r}. "
                "Get it from a source that you trust."
            )
        if len(inside.parts) > MAX_FOLDERS:
            raise ValueError(f"a member lies deeper than the limit of {MAX_FOLDERS} folders")
        if target.parent not in self.folders:
            target.parent.mkdir(parents=True, exist_ok=True)
            self.folders.add(target.parent)
        return target
