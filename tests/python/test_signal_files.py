"""Masks, axes, folders and sounds, as ac-restore is given them."""

import gzip
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
import tifffile
from PIL import Image

QUICK = {"restore__atoms": 8, "restore__steps": 1}
Y, X = np.mgrid[:40, :48]
PICTURE = (60 + 2 * X + Y).astype(np.uint8)
HOLES = (abs(X - Y) < 2) | ((abs(X - 30) < 4) & (abs(Y - 10) < 3))
KNOWN = 255 * ~HOLES


def save(name, *channels, **options):
    pixels = np.dstack(np.broadcast_arrays(*channels)).squeeze().astype(np.uint8)
    Image.fromarray(pixels).save(name, **options)


def load(name):
    return np.asarray(Image.open(name)).astype(int)


def restore(*arguments):
    """The report and the warnings."""
    command = ["ac-restore", "-q", "--json", "-s", "restore={atoms: 8, steps: 1}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


MASKS = {
    "jpeg": ("--mask", "m.jpg", [KNOWN]),
    "nearly black": ("--mask", "m.png", [np.maximum(KNOWN, 3)]),
    "ones": ("--mask", "m.png", [~HOLES]),
    "transparent": ("--mask", "m.png", [255, KNOWN]),
    "black on a clear layer": ("--mask", "m.png", [0, 255 - KNOWN]),
    "black on a clear white layer": ("--mask", "m.png", [KNOWN, 255 - KNOWN]),
    "tiff": ("--mask", "m.tif", [KNOWN]),
    "white": ("--holes", "m.png", [255 - KNOWN]),
    "white jpeg": ("--holes", "m.jpg", [255 - KNOWN]),
    "ones for holes": ("--holes", "m.png", [HOLES]),
    "red on black": ("--holes", "m.png", [255 - KNOWN, 0, 0]),
    "faint blue on a clear layer": ("--holes", "m.png", [0, 0, 200, 100 * HOLES]),
    "white painted on the picture": ("--holes", "m.png", [np.where(HOLES, 255, PICTURE)]),
}


@pytest.mark.parametrize("kind", MASKS)
def test_a_mask_as_people_make_it_marks_exactly_its_holes(tool, kind):
    option, name, channels = MASKS[kind]
    save(name, *channels)
    save("in.png", np.where(HOLES, 0, PICTURE))
    report, warnings = restore(option, name, "in.png", "-o", "out.png")
    assert (report["missing"], warnings) == (HOLES.sum(), "")
    assert np.abs(load("out.png") - PICTURE).max() <= 8
    assert (load("out.png") == PICTURE)[~HOLES].all()


def test_a_mask_that_looks_wrong_gets_a_warning(tool):
    save("in.png", PICTURE)
    save("white.png", 255 - KNOWN)
    save("black.png", KNOWN)
    save("blank.png", 255 + 0 * X)
    save("greys.png", np.where(HOLES, 0, 250 - 4 * X))
    for option, name, words in [
        ("--mask", "white.png", f"{1 - HOLES.mean():.0%} of the input as missing; if white"),
        ("--holes", "black.png", "give it as --mask"),
        ("--mask", "blank.png", "marks nothing"),
        ("--mask", "greys.png", "only its pure black"),
    ]:
        report, warnings = restore(option, name, "in.png", "-o", "out.png")
        assert words in warnings
    assert report["missing"] == HOLES.sum()
    both = "--mask", "black.png", "--holes", "white.png"
    assert "not both" in tool("ac-restore", *both, "in.png", "-o", "out.png", status=2)


def test_a_picture_is_its_own_mask_where_it_is_erased_or_black(tool):
    page = np.where(X < 3, 0, np.where(X < 6, 60, 250))  # two tones, with black that is no hole
    save("erased.png", *[np.where(HOLES, 99, page)] * 3, KNOWN)
    assert "give --mask erased.png" in restore("erased.png", "-o", "out.png")[1]
    report, warnings = restore("--mask", "erased.png", "erased.png", "-o", "out.tif")
    assert (report["missing"], warnings) == (3 * HOLES.sum(), "")
    assert (load("out.tif")[..., 3] == 255).all()
    assert np.abs(load("out.tif")[..., 0] - page)[X > 12].max() <= 8
    save("black.png", page)
    assert restore("--mask", "black.png", "black.png", "-o", "out.png")[0]["missing"] == 3 * 40


def test_a_stack_takes_one_mask_or_one_for_each_page(tool):
    tifffile.imwrite("in.tif", np.stack([PICTURE, PICTURE]))
    save("one.png", KNOWN)
    np.save("each.npy", [HOLES, 0 * HOLES])
    np.save("five.npy", [HOLES] * 5)
    assert restore("--mask", "one.png", "in.tif", "-o", "o.tif")[0]["missing"] == 2 * HOLES.sum()
    assert restore("--holes", "each.npy", "in.tif", "-o", "o.tif")[0]["missing"] == HOLES.sum()
    assert "5 pages" in tool("ac-restore", "--holes", "five.npy", "in.tif", "-o", "o.tif", status=1)


def test_frames_by_channels_is_a_sound_once_its_axes_are_named(tool):
    time = np.arange(3000)
    clean = np.stack([np.sin(0.2 * time), np.sin(0.07 * time)], axis=1)
    noisy = clean + np.random.default_rng(0).normal(0, 0.2, clean.shape)
    for axes, turn in ("tc", np.asarray), ("ct", np.transpose):
        np.save("in.npy", turn(noisy))
        assert f"restore.axes={axes}" in tool("ac-restore", "in.npy", "-o", "out.npy", status=1)
        report = tool("ac-restore", "in.npy", "-o", "out.npy", restore__axes=axes, **QUICK)
        assert (report["height"], report["width"], report["channels"]) == (1, 3000, 2)
        assert np.std(np.load("out.npy") - turn(clean)) < 0.12
    tool("ac-restore", "in.npy", "-o", "out.csv", restore__axes="ct", restore__noise=0)
    np.testing.assert_allclose(np.loadtxt("out.csv", delimiter=","), noisy.T, atol=1e-5)


@pytest.mark.parametrize("axes", ["cyx", "xy", "yxz", "zcyx", "czyx", "tzcyx", "tyzxc", "zt"])
def test_any_order_of_axes_gives_the_same_pages(tool, axes):
    sizes = {"t": 70 if "x" not in axes else 2, "z": 3, "y": 10, "x": 12, "c": 2}
    array = np.random.default_rng(0).normal(size=[sizes[letter] for letter in axes])
    usual = sorted(axes, key="tzyxc".index) if "x" in axes else list(axes)
    np.save("in.npy", array)
    settings = {"restore__axes": axes, "restore__noise": 0}
    tool("ac-restore", "in.npy", "-o", "out.npy", **settings)
    np.testing.assert_array_equal(np.load("out.npy"), array.astype(np.float32), strict=True)
    tool("ac-restore", "in.npy", "-o", "out.tif", **settings)
    pages = array.transpose([axes.index(letter) for letter in usual]).astype(np.float32)
    np.testing.assert_array_equal(tifffile.imread("out.tif").ravel(), pages.ravel())


@pytest.mark.parametrize(
    ("shape", "size", "written"),
    [
        ((64,), (1, 1, 64, 1), (64,)),
        ((64, 1), (1, 1, 64, 1), (64,)),
        ((64, 1, 2), (1, 1, 64, 2), (64, 2)),
        ((10, 12, 1), (1, 10, 12, 1), (10, 12)),
        ((10, 12, 16), (1, 10, 12, 16), (10, 12, 16)),
        ((10, 12, 17), (10, 12, 17, 1), (10, 12, 17)),
        ((2, 10, 12, 3), (2, 10, 12, 3), (2, 10, 12, 3)),
    ],
)
def test_the_shape_decides_the_axes(tool, shape, size, written):
    np.save("in.npy", np.ones(shape))
    report = tool("ac-restore", "in.npy", "-o", "out.npy", restore__noise=0)
    assert tuple(report[key] for key in ("pages", "height", "width", "channels")) == size
    assert np.load("out.npy").shape == written


def test_axes_that_cannot_be_are_refused(tool):
    np.save("in.npy", np.ones((2, 2, 20, 20)))
    assert "ambiguous" in tool("ac-restore", "in.npy", "-o", "out.npy", status=1)
    for axes, words in ("zyx", "one letter"), ("zzyx", "at most once"), ("tzcy", "y and x"):
        assert words in tool("ac-restore", "in.npy", "-o", "out.npy", restore__axes=axes, status=2)


def test_patches_see_a_colour_array_as_one_picture_unless_they_fit_its_last_axis(tool):
    save("in.png", PICTURE, 255 - PICTURE, X)
    np.save("in.npy", load("in.png").astype(np.uint8))
    for name in "png", "npy":
        tool("ac-patches", f"in.{name}", "-o", f"{name}.npy", patches__color=True)
    np.testing.assert_array_equal(np.load("png.npy"), np.load("npy.npy"))
    assert tool("ac-patches", "in.npy", "-o", "p.acs", patches__size=2)["samples"] == 40


def test_the_summary_says_what_noise_was_found(tool):
    save("in.png", PICTURE + np.random.default_rng(0).normal(0, 8, PICTURE.shape))
    command = ["ac-restore", "--json", "-s", "restore={atoms: 8, steps: 1}", "in.png", "-o", "out"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    assert (report["noise_model"], report["noise"]) == ("white", pytest.approx(8, 0.15))
    assert "in.png: removed white noise" in done.stderr
    assert f"{report['noise']:.3g}" in done.stderr


def lay_out_folder():
    Path("in/day 2").mkdir(parents=True)
    save("in/a.jpg", PICTURE)
    save("in/day 2/b.PNG", PICTURE)
    tifffile.imwrite("in/day 2/c.tiff", np.stack([PICTURE, PICTURE]))


def files_in(folder):
    paths = Path(folder).rglob("*")
    return sorted(str(path.relative_to(folder)) for path in paths if path.is_file())


def test_a_folder_goes_to_a_folder(tool):
    lay_out_folder()
    soundfile.write("in/d.flac", np.sin(np.arange(900)) / 2, 8000)
    np.save("in/e.npy", PICTURE)
    Path("in/notes.txt").write_text("exposure 20 ms")
    Path("in/.DS_Store").write_text("")
    report, warnings = restore("-s", "restore.noise=0", "in/", "-o", "out/")
    assert files_in("out") == ["a.png", "d.wav", "day 2/b.PNG", "day 2/c.tiff", "e.npy"]
    assert "left out 1 of its files" in warnings
    assert [file["pages"] for file in report["files"]] == [1, 1, 1, 2, 1]
    tool("ac-restore", "in/a.jpg", "-o", "alone.png", restore__noise=0)
    assert Path("out/a.png").read_bytes() == Path("alone.png").read_bytes()
    restore("-s", "restore.noise=0", "in/a.jpg", "in/day 2", "--format", "tif", "-o", "flat/")
    assert files_in("flat") == ["a.tif", "b.tif", "c.tiff"]


def test_a_folder_takes_folders_of_masks_and_references(tool):
    for folder in "in", "masks", "clean":
        Path(folder).mkdir()
    for number in 1, 2:
        save(f"in/{number}.tif", PICTURE + number)
        save(f"clean/{number}.tif", PICTURE)
        save(f"masks/{number}.png", 255 * (X >= number))
    report, _ = restore("in", "--mask", "masks", "--reference", "clean", "-o", "out/")
    assert [file["missing"] for file in report["files"]] == [40, 80]
    assert report["psnr"] == pytest.approx(np.mean(20 * np.log10([255, 255 / 2])), abs=0.5)


def test_a_folder_never_overwrites_an_input_or_another_result(tool):
    lay_out_folder()
    before = files_in("in")
    Path("link").symlink_to("in")
    for target in "in/", "link", "./in/../in/":
        assert "is an input" in tool("ac-restore", "in", "-o", target, status=2)
    assert files_in("in") == before
    assert "-o FOLDER/" in tool("ac-restore", "in", "-o", "out.png", status=2)
    save("in/a.png", PICTURE)
    assert "both be written" in tool("ac-restore", "in", "-o", "out/", status=2)
    assert not Path("out").exists()


def test_a_bad_file_stops_a_folder_or_is_skipped_and_leaves_nothing(tool):
    lay_out_folder()
    Path("in/b.tif").write_bytes(Path("in/day 2/c.tiff").read_bytes()[:1000])
    assert "in/b.tif: the TIFF is cut short" in tool("ac-restore", "in", "-o", "out/", status=1)
    assert files_in("out") == ["a.png"]
    report = tool("ac-restore", "in", "-o", "out/", image__skip_bad=True, restore__noise=0)
    assert (report["restored"], report["skipped"], len(files_in("out"))) == (3, 1, 3)


@pytest.mark.parametrize("kind", "AIFF AU CAF W64 RF64 OGG MP3 VOC PAF IRCAM SVX AVR PVF".split())
def test_each_sound_of_libsndfile_is_read_whole_or_refused(tool, kind):
    sound = np.random.default_rng(0).uniform(-0.3, 0.3, 20000)
    soundfile.write("sound", sound, 16000, format=kind)
    tool("ac-restore", "sound", "-o", "out.wav", restore__noise=0)
    np.testing.assert_allclose(soundfile.read("out.wav")[0], soundfile.read("sound")[0], atol=1e-4)
    if kind not in ("VOC", "PAF", "IRCAM", "SVX", "AVR", "PVF"):
        Path("cut").write_bytes(Path("sound").read_bytes()[:-1500])
        assert "cut short" in tool("ac-restore", "cut", "-o", "out.wav", status=1)


def test_an_mp3_that_does_not_state_its_length_is_read(tool):
    sound = np.random.default_rng(0).uniform(-0.3, 0.3, 20000) * np.linspace(1, 0, 20000) ** 8
    soundfile.write("in.mp3", sound, 16000)
    whole = Path("in.mp3").read_bytes()
    Path("in.mp3").write_bytes(whole.replace(b"Xing", bytes(4)))
    assert tool("ac-restore", "in.mp3", "-o", "out.wav", restore__noise=0)["width"] >= 20000


def test_a_table_that_begins_like_a_sound_stays_a_table(tool):
    Path("in.csv").write_text("caffeine,dose,file\n1,2,a.mp3\n3,4,b.mp3\n")
    tool("ac-convert", "in.csv", "-o", "out.npy", input__ignore_columns="file")
    assert np.load("out.npy").tolist() == [[1, 2], [3, 4]]


def test_other_formats_are_refused_by_name(tool):
    nifti = (348).to_bytes(4, "little") + bytes(340) + b"n+1\0" + bytes(99)
    Path("brain.nii.gz").write_bytes(gzip.compress(nifti))
    Path("scan").write_bytes(bytes(128) + b"DICM\2\0\0\0UL")
    Path("sky").write_bytes(b"SIMPLE  =" + b"T".rjust(21).ljust(2871))
    Path("photos").mkdir()
    save("photos/a.webp", PICTURE)
    save("a.bmp", PICTURE)
    for name, words in {
        "brain.nii.gz": "NIfTI",
        "scan": "DICOM",
        "sky": "FITS",
        "photos": "WebP",
        "a.bmp": "BMP",
    }.items():
        for program in "ac-restore", "ac-patches":
            assert words in tool(program, name, "-o", "out.npy", status=1)
