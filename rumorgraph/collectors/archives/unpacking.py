"""Archives as downloaded, unpacked to a scratch folder that no member can leave."""

import gzip
import io
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.errors import InputError
from rumorgraph.progress import track

MAX_MEMBERS = 10_000_000
MAX_DEPTH = 2  # RumourEval 2019 comes as zip files inside a tar file

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
# zipfile raises RuntimeError for a password, and NotImplementedError for an unknown method.
_DAMAGED = (
    tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError,
    RuntimeError,
)  # fmt: skip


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
            _Unpacker(path, options).unpack(path, folder, 1)


def as_named(paths: dict[Path, Path], message: str) -> str:
    """The message with the user's archives in place of their scratch folders."""
    for readable, named in paths.items():
        message = message.replace(str(readable), str(named))
    return message


def gunzipped(path: Path, content: bytes, options: ImportOptions) -> bytes:
    """The content itself, unless it is compressed with gzip."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    plain = io.BytesIO()
    with _intact(path), gzip.open(io.BytesIO(content)) as stream:
        while block := stream.read(1 << 24):
            plain.write(block)
            options.check_unpacked(path, len(content), plain.tell())
    return plain.getvalue()


def _is_archive(path: Path) -> bool:
    return path.is_file() and bool(_ARCHIVE.search(path.name))


@contextmanager
def _intact(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGED as error:
        raise InputError(f"Cannot unpack {path}: {error}. Download it again.") from error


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
                target = self._target(folder, name)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)
                if _ARCHIVE.search(name) and not target.name.startswith("."):
                    inner.append(target)
        for path in dict.fromkeys(inner) if depth < MAX_DEPTH else ():
            self.unpack(path, path.with_name(_ARCHIVE.sub("", path.name)), depth + 1)
            path.unlink()

    def _files(self, archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
        """Regular files only, so nothing unpacked can be a link to elsewhere."""
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as packed:
                entries = [entry for entry in packed.filelist if not entry.is_dir()]
                self._admit(len(entries), sum(entry.file_size for entry in entries))
                for entry in entries:
                    with packed.open(entry) as stream:
                        yield entry.filename, stream
            return
        with tarfile.open(archive) as members:
            for member in members:
                self._admit(1, member.size)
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
        if self.members > MAX_MEMBERS:
            raise InputError(f"{self.path} has over {MAX_MEMBERS:,} members. Unpack it yourself.")

    def _target(self, folder: Path, name: str) -> Path:
        inside = PurePosixPath(name.replace("\\", "/"))
        target = folder.joinpath(*inside.parts)
        if ".." in inside.parts or not inside.parts or not target.is_relative_to(folder):
            raise InputError(f"{self.path} has a member that would lie outside it: {name!r}.")
        if target.parent not in self.folders:
            target.parent.mkdir(parents=True, exist_ok=True)
            self.folders.add(target.parent)
        return target
