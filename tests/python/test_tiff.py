"""TIFFs that tifffile and Pillow write, passed through our tools and read back by both."""

import gzip
import io
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

QUICK = {"restore__atoms": 16, "restore__steps": 3}
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def values(shape, dtype="uint8"):
    random = np.random.default_rng(0)
    if np.dtype(dtype).kind == "f":
        return (1000 * random.normal(size=shape)).astype(np.float32).astype(dtype)
    limits = np.iinfo(dtype)
    low, high = max(limits.min, -(2**24)), min(limits.max, 2**24)
    return random.integers(low, high, shape, endpoint=True).astype(dtype)


def copy(tool, source="in.tif", target="out.tif", **settings):
    """With no noise to remove, the result must be the input."""
    return tool("ac-restore", source, "-o", target, restore__noise=0, **settings)


def warnings_of(*command):
    done = subprocess.run([*command, "-q"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def assert_same(result, expected):
    np.testing.assert_array_equal(result, expected, strict=True)


GREY, RGB, STACK = (37, 45), (37, 45, 3), (5, 37, 45)
FORMS = {
    **{dtype: (GREY, dtype, {}) for dtype in "u1 i1 u2 i2 u4 i4 i8 f2 f4 f8".split()},
    **{name: (GREY, "u2", {"compression": name}) for name in "lzw zlib packbits zstd".split()},
    "predictor": (RGB, "u2", {"compression": "lzw", "predictor": True}),
    "float predictor": (GREY, "f4", {"compression": "zlib", "predictor": True}),
    "strips": (RGB, "u1", {"rowsperstrip": 5}),
    "many strips out": ((300, 400), "f4", {}),
    "tiles": (RGB, "u2", {"tile": (16, 32)}),
    "planar": ((3, *GREY), "u1", {"photometric": "rgb", "planarconfig": "separate"}),
    "planar tiles": (
        (3, *GREY),
        "f4",
        {"photometric": "rgb", "planarconfig": "separate", "tile": (16, 16)},
    ),
    "big-endian": (GREY, "u2", {"byteorder": ">"}),
    "big-endian floats": (STACK, "f4", {"byteorder": ">"}),
    "min-is-white": (GREY, "u2", {"photometric": "miniswhite"}),
    "12 bits": (GREY, "u2", {"bitspersample": 12}),
    "alpha": ((*GREY, 4), "u1", {"photometric": "rgb"}),
    "five channels": ((*GREY, 5), "u2", {"photometric": "minisblack", "planarconfig": "contig"}),
    "BigTIFF": (STACK, "u2", {"bigtiff": True, "tile": (16, 16), "compression": "zlib"}),
    "colour pages": ((2, *RGB), "u1", {}),
    "one directory": (STACK, "u2", {"truncate": True}),
    "ImageJ with one directory": (STACK, "u2", {"imagej": True, "truncate": True}),
    "hyperstack": ((2, 3, 2, *GREY), "f4", {"imagej": True}),
    "OME": ((2, 5, *GREY), "u2", {"ome": True, "metadata": {"axes": "CZYX"}}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_tifffile_comes_back_the_same(tool, form):
    shape, dtype, options = FORMS[form]
    stored = values(shape, dtype) >> 4 if form == "12 bits" else values(shape, dtype)
    tifffile.imwrite("in.tif", stored, **options)
    copy(tool)
    assert_same(tifffile.imread("out.tif"), stored)
    # An array shows what was read, where a copy could hide the same mistake made twice.
    copy(tool, target="out.npy")
    expected = np.moveaxis(stored, 0, 2) if form.startswith("planar") else stored
    expected = {"min-is-white": 65535 - stored.astype(float), "alpha": stored[..., :3]}.get(
        form, expected
    )
    np.testing.assert_allclose(np.load("out.npy").ravel(), expected.ravel(), rtol=2e-7, atol=0.01)


@pytest.mark.parametrize(
    ("mode", "compression", "tolerance"),
    [
        ("L", "tiff_lzw", 0),
        ("I;16", "tiff_adobe_deflate", 0),
        ("I", "raw", 0),
        ("F", "raw", 0),
        ("RGB", "packbits", 0),
        ("RGBA", "raw", 0),
        ("LA", "raw", 0),
        ("P", "raw", 0),
        ("1", "group4", 0),
        ("CMYK", "raw", 1),
        ("RGB", "jpeg", 1),
        ("YCbCr", "jpeg", 2),
    ],
)
def test_each_mode_of_pillow_comes_back_the_same(tool, mode, compression, tolerance):
    picture = Image.fromarray(values(RGB))
    picture = Image.fromarray(values(GREY, "u2")) if mode == "I;16" else picture.convert(mode)
    picture.save("in.tif", compression=compression)
    copy(tool)
    result = Image.open("out.tif")
    assert result.mode == {"P": "RGB", "1": "L", "CMYK": "RGB", "YCbCr": "RGB"}.get(mode, mode)
    np.testing.assert_allclose(
        np.asarray(result, float), Image.open("in.tif").convert(result.mode), atol=tolerance
    )


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_page_is_read_upright_and_written_as_it_was(tool, orientation):
    tags = [(274, "H", 1, orientation, True)]
    tifffile.imwrite("in.tif", values(RGB), extratags=tags, resolution=(100, 200))
    copy(tool)
    copy(tool, target="out.png")
    assert_same(tifffile.imread("out.tif"), values(RGB))
    assert tifffile.TiffFile("out.tif").pages[0].resolution == (100, 200)
    assert_same(np.asarray(Image.open("out.png")), np.asarray(Image.open("in.tif")))


@pytest.mark.parametrize("byteorder", "<>")
def test_imagej_keeps_its_calibration_labels_and_lookup_table(tool, byteorder):
    green = np.zeros((3, 256), np.uint16)
    green[1] = 257 * np.arange(256)
    labels = [f"slice {number}" for number in range(6)]
    tifffile.imwrite(
        "in.tif",
        values((3, 2, *GREY)),
        imagej=True,
        byteorder=byteorder,
        resolution=(1 / 0.1625, 1 / 0.1625),
        colormap=green,
        metadata={"axes": "ZCYX", "unit": "um", "spacing": 0.5, "Labels": labels},
    )
    assert copy(tool)["pages"] == 6
    before, after = tifffile.TiffFile("in.tif"), tifffile.TiffFile("out.tif")
    assert after.imagej_metadata == before.imagej_metadata
    assert after.pages[0].description == before.pages[0].description
    assert after.pages[0].resolution == pytest.approx(before.pages[0].resolution, 1e-6)
    assert after.pages[0].resolutionunit == before.pages[0].resolutionunit
    assert_same(after.pages[0].colormap, green)
    assert_same(after.asarray(), before.asarray())
    # ImageJ would read uncompressed pages as if they were contiguous.
    assert after.pages[0].compression != tifffile.COMPRESSION.NONE


def test_a_metamorph_stack_has_all_of_its_planes(tool):
    planes = (33629, "2I", 5, [1] * 10, True)
    stored = values(STACK, "u2")
    tifffile.imwrite("in.tif", stored[0], extratags=[planes], metadata=None)
    Path("in.tif").write_bytes(Path("in.tif").read_bytes() + stored[1:].tobytes())
    copy(tool)
    assert_same(tifffile.imread("out.tif"), stored)


@pytest.mark.parametrize("source", ["in.jpg", "in.png", "in.tif"])
@pytest.mark.parametrize("target", ["out.png", "out.tif"])
def test_a_photo_keeps_its_colour_profile_and_resolution(tool, source, target):
    Image.fromarray(values(RGB)).save(source, icc_profile=PROFILE, dpi=(300, 150))
    copy(tool, source, target)
    info = Image.open(target).info
    assert info["icc_profile"] == PROFILE
    assert [float(dots) for dots in info["dpi"]] == pytest.approx([300, 150], 1e-3)


def test_a_stack_comes_from_gzip_and_through_pipes(tool):
    tifffile.imwrite("in.tif", values(STACK, "u2"))
    Path("in.gz").write_bytes(packed := gzip.compress(Path("in.tif").read_bytes()))
    copy(tool, "in.gz")
    assert_same(tifffile.imread("out.tif"), values(STACK, "u2"))
    for stream in packed, Path("in.tif").read_bytes():
        piped = subprocess.run(
            ["ac-restore", "-q", "-s", "restore.noise=0"], input=stream, capture_output=True
        )
        assert piped.stdout == Path("out.tif").read_bytes()
        subprocess.run(["ac-patches", "-o", "piped.npy"], input=stream, check=True)
        tool("ac-patches", "in.gz", "-o", "named.npy")
        assert_same(np.load("piped.npy"), np.load("named.npy"))


def test_the_other_tools_take_each_page_as_an_image(tool):
    stacks = values((2, *STACK))
    for name, stack in zip("ab", stacks, strict=True):
        Path(f"stacks/{name}").mkdir(parents=True)
        tifffile.imwrite(f"stacks/{name}/cells.tif", stack)
    np.save("all.npy", stacks.reshape(-1, *GREY))
    for name in "ac-sift", "ac-patches":
        assert tool(name, "stacks", "-o", "ours.npy", "--labels-out", "y.txt")["samples"] == 10
        tool(name, "all.npy", "-o", "expected.npy")
        assert_same(np.load("ours.npy"), np.load("expected.npy"))
        assert sorted(set(Path("y.txt").read_text().split())) == ["a", "b"]
    network = {"cnn__depth": 10, "cnn__width": 1, "train__epochs": 1}
    np.save("y.npy", np.repeat(["a", "b"], 5))
    tool("ac-cnn-train", "all.npy", "--labels", "y.npy", "-o", "model", **network)
    assert tool("ac-eval", "-m", "model", "stacks")["samples"] == 10
    tool("ac-patches", "stacks", "-o", "p.acs", patches__cover=True)
    tool("ac-unpatch", "p.acs", "-o", "pages/", "--format", "tiff")
    assert_same(tifffile.imread("pages/stacks/b/cells-page4.tif"), stacks[1, 3])


def test_a_damaged_page_is_named_and_can_be_skipped(tool):
    tifffile.imwrite("in.tif", values(STACK), compression="zlib")
    with open("in.tif", "r+b") as file:
        file.seek(tifffile.TiffFile("in.tif").pages[2].dataoffsets[0])
        file.write(bytes(20))
    assert "page 3: corrupt" in copy(tool, status=1)
    assert "page 3: corrupt" in tool("ac-patches", "in.tif", "-o", "p.acs", status=1)
    report = tool("ac-patches", "in.tif", "-o", "p.acs", image__skip_bad=True)
    assert (report["samples"], report["skipped"]) == (4, 1)


def test_previews_and_stale_descriptions_get_a_warning(tool):
    with tifffile.TiffWriter("in.tif") as file:
        file.write(values(GREY))
        file.write(values((9, 11)), subfiletype=1)
    assert "previews" in warnings_of("ac-patches", "in.tif", "-o", "p.acs")
    assert copy(tool)["pages"] == 1
    Image.fromarray(values(GREY)).save("in.tif", description="ImageJ=1.53\nimages=9\nslices=9\n")
    assert "claims 9 pages" in warnings_of("ac-restore", "in.tif", "-o", "out.tif")
    assert tifffile.imread("out.tif").shape == GREY


def test_pages_may_differ_in_size_and_depth(tool):
    pages = [values(GREY), values((20, 30), "u2"), values(RGB)]
    with tifffile.TiffWriter("in.tif") as file:
        for page in pages:
            file.write(page)
    copy(tool)
    for result, page in zip(tifffile.TiffFile("out.tif").pages, pages, strict=True):
        assert_same(result.asarray(), page)
    assert "page 2 differs" in copy(tool, target="out.npy", status=2)
    assert "3 pages" in copy(tool, target="out.png", status=2)


def blobs(pages):
    z, y, x = np.mgrid[:pages, :48, :48]
    return 1000 + 600 * (np.hypot(x - 20 - z, y - 24) < 12)


def test_a_stack_is_denoised_and_scored_on_every_page(tool):
    clean = blobs(6)
    noisy = clean + np.random.default_rng(0).normal(0, 60, clean.shape)
    tifffile.imwrite("in.tif", noisy.round().astype(np.int16))
    tifffile.imwrite("clean.tif", clean.astype(np.int16))
    report = tool("ac-restore", "in.tif", "--reference", "clean.tif", "-o", "out.tif", **QUICK)
    errors = (tifffile.imread("out.tif") - clean) ** 2
    assert report["noise"] == pytest.approx(60, 0.15)
    assert np.sqrt(errors.mean(axis=(1, 2))).max() < 30
    assert report["psnr"] == pytest.approx(10 * np.log10(report["peak"] ** 2 / errors.mean()))


@pytest.mark.parametrize(
    ("axes", "options"), [("ZCYX", {"imagej": True}), ("CZYX", {"ome": True}), ("CZYX", {})]
)
def test_each_channel_of_a_hyperstack_has_its_own_noise(tool, axes, options):
    random = np.random.default_rng(0)
    channels = [blobs(5) + random.normal(0, level, (5, 48, 48)) for level in (20, 100)]
    noisy = np.stack(channels, axes.index("C")).astype(np.uint16)
    tifffile.imwrite("in.tif", noisy, metadata={"axes": axes}, **options)
    report = tool("ac-restore", "in.tif", "-o", "out.tif", **QUICK)
    assert [each["noise"] for each in report["stack_channels"]] == pytest.approx([20, 100], 0.2)
    result = np.moveaxis(tifffile.imread("out.tif"), axes.index("C"), 0)
    assert np.std(result[0] - blobs(5)) < 10
    assert np.std(result[1] - blobs(5)) < 50


def test_a_long_stack_takes_no_more_memory_than_a_short_one(tool):
    peaks = []
    for pages in 10, 200:
        tifffile.imwrite("in.tif", np.zeros((pages, 200, 256), np.float32))
        command = "time -f %M ac-restore -q -j1 -s restore.noise=0 in.tif -o out.tif".split()
        done = subprocess.run(command, capture_output=True, check=True)
        peaks.append(int(done.stderr.split()[-1]))
    assert peaks[1] < peaks[0] + 4000  # KB; the long stack has 41,000


@pytest.mark.parametrize("writer", ["tifffile", "tiles", "one directory", "pillow"])
def test_a_cut_file_is_refused(tool, writer):
    file, stored = io.BytesIO(), values((5, 32, 32))
    if writer == "pillow":
        first, *others = map(Image.fromarray, stored)
        first.save(file, "TIFF", save_all=True, append_images=others, compression="tiff_lzw")
    else:
        options = {"tiles": {"tile": (16, 16)}, "one directory": {"imagej": True, "truncate": True}}
        tifffile.imwrite(file, stored, **options.get(writer, {}))
    whole = file.getvalue()
    for size in [6, *np.linspace(0.05, 0.95, 10) * len(whole)]:
        Path("in.tif").write_bytes(whole[: int(size)])
        assert "cut short" in copy(tool, status=1), size
    assert "cut short" in tool("ac-patches", "in.tif", "-o", "out.tif.acs", status=1)
    assert not list(Path().glob("out*"))


def header_only(width, height, compression=1, next_directory=0, **more):
    tags = {256: width, 257: height, 258: 8, 259: compression, 262: 1, 273: 8, 279: 100}
    tags |= {int(name[1:]): value for name, value in more.items()}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, tags[tag]) for tag in sorted(tags))
    directory = struct.pack("<H", len(tags)) + entries + struct.pack("<I", next_directory)
    return b"II*\0" + struct.pack("<I", 108) + bytes(100) + directory


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (header_only(100_000, 100_000, 8), "too large"),
        (header_only(16_000, 16_000, 8), "cannot hold 16000 x 16000"),
        (header_only(16_000, 16_000), "cut short"),
        (header_only(10, 10, 8, t322=2**20, t323=2**20), "too large"),
        (header_only(10, 10, next_directory=108), "corrupt"),
        (header_only(10, 10, 8), "corrupt"),
        (header_only(10, 10, 34712), "compression"),
    ],
    ids=["pixels", "deflate", "plain", "tile", "loop", "damage", "codec"],
)
def test_a_file_that_claims_too_much_is_refused_without_the_memory(tool, contents, words):
    Path("in.tif").write_bytes(contents)
    command = "time -f %M ac-patches in.tif -o out.acs".split()
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert words in done.stderr
    assert int(done.stderr.split()[-1]) < 100_000  # KB


def test_nan_is_a_hole_to_restore_and_an_error_elsewhere(tool):
    page = blobs(1)[0].astype(np.float32)
    page[3, 4] = np.nan
    tifffile.imwrite("in.tif", page)
    assert "row 4, column 5: NaN" in tool("ac-patches", "in.tif", "-o", "p.acs", status=1)
    assert copy(tool, **QUICK)["missing"] == 1
    assert tifffile.imread("out.tif")[3, 4] == pytest.approx(1000, abs=5)
    page[3, 4] = np.inf
    tifffile.imwrite("in.tif", page)
    assert "row 4, column 5: infinity" in copy(tool, status=1)


def test_integers_too_large_for_float32_get_a_warning(tool):
    tifffile.imwrite("in.tif", np.full(GREY, 2**32 - 1, np.uint32))
    assert "rounded" in warnings_of("ac-restore", "in.tif", "-o", "out.tif")
    assert (tifffile.imread("out.tif") == 2**32 - 1).all()
