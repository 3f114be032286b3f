import os
import stat
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

from affspace import AffectiveSpace
from affspace._atomic import atomic_write
from affspace.space import file

VERSION_1 = Path(__file__).parent / "version_1.space"


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "model.space").write_bytes(content)
        return AffectiveSpace.load(tmp_path / "model.space")

    return load


def test_every_release_opens_the_first_format():
    space = AffectiveSpace.load(VERSION_1)
    assert space.concepts == ["birthday party", "café", "feel guilty", "joy", "sadness"]
    assert (space["joy"].polarity, space["joy"].emotion) == (0.52, "joy")
    assert space.medoids["sadness"] == "sadness"
    assert space.similar("sadness", 1)[0][0] == "feel guilty"
    assert space.associate({"joy": ["joy"]})[0, 0] > 0


@pytest.mark.parametrize("compact", [False, True])
def test_a_space_returns_from_its_file(small, tmp_path, compact):
    small.save(tmp_path / "a.space", compact=compact)
    loaded = AffectiveSpace.load(tmp_path / "a.space")
    assert (loaded.concepts, loaded.medoids) == (small.concepts, small.medoids)
    np.testing.assert_array_equal(loaded.affect, small.affect)
    np.testing.assert_allclose(loaded.vectors, small.vectors, atol=0.01 * compact, rtol=0)
    loaded.save(tmp_path / "b.space", compact=compact)
    assert (tmp_path / "a.space").read_bytes() == (tmp_path / "b.space").read_bytes()


def test_every_truncation_is_refused(load):
    content = VERSION_1.read_bytes()
    for size in range(1, len(content), 3):
        with pytest.raises(ValueError, match=r"model\.space: .*truncated"):
            load(content[:size])


def test_every_altered_byte_is_refused(load):
    content = VERSION_1.read_bytes()
    for i in range(len(content)):
        with pytest.raises(ValueError, match=r"model\.space: "):
            load(content[:i] + bytes([content[i] ^ 1 << i % 8]) + content[i + 1 :])


def test_other_files_are_named_for_what_they_are(load):
    content = VERSION_1.read_bytes()
    for other, message in [
        (b"", "the file is empty"),
        (b"PK\x03\x04" + bytes(99), "not an affspace model file"),
        (content[:12] + struct.pack("<I", 2) + content[16:], "version 2.*upgrade affspace"),
        (content + b"\0", "bytes past its end"),
    ]:
        with pytest.raises(ValueError, match=message):
            load(other)


@pytest.mark.parametrize("header", [b"[]", b"{}", b"\xff", b'{"names": 1}', b"[" * 5000])
def test_a_header_that_describes_no_space_is_refused(load, header):
    with pytest.raises(ValueError, match="does not describe a space"):
        load(file.MAGIC + struct.pack("<III", 1, len(header), zlib.crc32(header)) + header)


@pytest.mark.parametrize(
    "section, value",
    [
        ("names", 0xFF),
        ("names", ord("\n")),
        ("affect", 1001),
        ("vectors", np.nan),
        ("scales", np.inf),
        ("medoids", 5),
        ("link_counts", 2),
        ("link_targets", 5),
        ("link_targets", -1),
        ("link_weights", -1),
    ],
)
def test_impossible_values_are_refused_despite_their_checksum(tmp_path, section, value):
    arrays = dict(file.ModelFile(VERSION_1))
    arrays[section].flat[0] = value
    file.write(tmp_path / "model.space", arrays)
    with pytest.raises(ValueError, match=f"{section} section holds impossible values"):
        AffectiveSpace.load(tmp_path / "model.space")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["kept.txt"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_a_write_keeps_links_and_permissions(small, tmp_path):
    target, link = tmp_path / "target.space", tmp_path / "link.space"
    target.touch(0o600)
    link.symlink_to(target)
    small.save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert len(AffectiveSpace.load(target)) == len(small)


def test_a_bad_destination_is_named(small, tmp_path):
    with pytest.raises(FileNotFoundError, match="own.space"):
        small.save(tmp_path / "missing" / "own.space")
    with pytest.raises(IsADirectoryError):
        small.save(tmp_path)
