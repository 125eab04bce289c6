"""The noise that restoration finds, and what it leaves alone, on made-up signals."""

import json
import subprocess
import warnings

import numpy as np
import pytest
import soundfile
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter

import aclsm

QUICK = {"settings": {"restore": {"atoms": 32, "steps": 4}}, "threads": 1}


def restore(noisy, noise=None, mask=None, **options):
    """The result, what was found, and the warnings' text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result, found = aclsm.restore(noisy, noise, mask, report=True, **QUICK | options)
    return result, found, " ".join(str(warning.message) for warning in caught)


def scene(side=128):
    y, x = np.mgrid[:side, :side] * 128 / side
    disc = np.hypot(x - 40, y - 50) < 28
    return 20 + 0.9 * y + 90 * disc + 25 * (x > 90) * (1 + np.sin(0.5 * x + 0.3 * y))


def normal(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def blurred_noise(shape, seed=0):
    noise = gaussian_filter(normal(shape, seed), 0.9, axes=(0, 1))
    return noise / noise.std()


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def gain(result, noisy, clean):
    return 20 * np.log10(rms(noisy - clean) / rms(result - clean))


def syllables(count=16000):
    """Harmonic bursts with pauses between them."""
    time = np.arange(count)
    voice = sum(np.sin(k * (0.08 * time + 3 * np.sin(time / 900))) / k for k in range(1, 9))
    return 0.2 * voice * np.maximum(np.sin(time / 1300), 0)


def text():
    page = Image.new("L", (128, 96), 255)
    for line in range(8):
        ImageDraw.Draw(page).text((-3 * line, 12 * line), "The quick brown fox jumps over it", 0)
    return np.asarray(page, float)


@pytest.mark.parametrize("step", [1, 6, 25])
def test_poisson_noise_is_found_and_removed_without_bias(step):
    clean = scene() - 15
    noisy = step * np.random.default_rng(0).poisson(clean / step) + 100.0
    result, found, said = restore(noisy)
    assert (found.noise_model, said) == ("poisson", "")
    assert found.noise == pytest.approx(rms(noisy - 100 - clean), 0.1)
    dark = clean < 30
    assert np.mean((result - 100 - clean)[dark]) == pytest.approx(0, abs=0.06 * step + 0.2)
    as_white = restore(noisy, found.noise)[0]
    assert gain(result, noisy, clean + 100) > max(9, gain(as_white, noisy, clean + 100) + 0.5)


def test_correlated_noise_that_grows_with_the_signal_is_removed():
    clean = np.dstack([scene(160), 0.8 * scene(160), 0.6 * scene(160) + 30])
    noisy = clean + 0.6 * np.sqrt(clean) * blurred_noise(clean.shape)
    result, found, _ = restore(noisy)
    assert found.noise_model == "correlated"
    assert found.noise == pytest.approx(rms(noisy - clean), 0.25)
    assert gain(result, noisy, clean) > 5
    assert gain(restore(noisy, noise_model="white")[0], noisy, clean) < 1


def test_a_given_deviation_is_white_unless_a_model_is_named():
    noisy = scene() + 8 * blurred_noise((128, 128))
    assert restore(noisy, 8)[1] == aclsm.Restoration(8, "white", False, 0)
    result, found, _ = restore(noisy, 8, noise_model="correlated")
    assert (found.noise, found.noise_model) == (pytest.approx(8), "correlated")
    assert gain(result, noisy, scene()) > 4


def test_each_channel_has_its_own_level(tool):
    clean = np.dstack([scene(), 0.7 * scene(), 0.5 * scene() + 50])
    noisy = clean + [5, 5, 25] * normal(clean.shape)
    np.save("noisy.npy", noisy)
    report = tool("ac-restore", "noisy.npy", "-o", "out.npy", restore__atoms=32, restore__steps=4)
    assert report["channel_noise"] == pytest.approx([5, 5, 25], 0.07)
    assert rms((np.load("out.npy") - clean)[..., 2]) < 6


def test_clipping_biases_neither_the_estimate_nor_the_result():
    clean = (scene() - 15) * 1.2
    noisy = (clean + 50 * normal(clean.shape)).round().clip(0, 255)
    result, found, _ = restore(noisy)
    assert (found.noise, found.noise_model) == (pytest.approx(50, 0.05), "white")
    dark = clean < 30
    assert np.mean((noisy - clean)[dark]) > 10
    assert np.mean((result - clean)[dark]) == pytest.approx(0, abs=4)


def test_blank_parts_do_not_lower_the_estimate():
    picture = np.pad(scene(96) + 20 * normal((96, 96)), 52)
    assert restore(picture)[1].noise == pytest.approx(20, 0.07)
    sound = np.r_[np.zeros(9000), syllables(8000) + 0.05 * normal(8000)]
    assert restore(sound)[1].noise == pytest.approx(0.05, 0.1)


@pytest.mark.parametrize("turn", [0.3, 1.77, 2.9])
def test_a_steady_tone_is_signal(turn):
    clean = 0.5 * np.sin(turn * np.arange(8000))
    noisy = clean + 0.01 * normal(8000)
    result, found, _ = restore(noisy)
    assert (found.noise, found.noise_model) == (pytest.approx(0.01, 0.1), "white")
    assert gain(result, noisy, clean) > 3


@pytest.mark.parametrize("turns", [(2.2, 1.9), (0.9, 0.4), (np.pi, np.pi)])
def test_a_fine_pattern_is_signal(turns):
    y, x = np.mgrid[:96, :96]
    clean = 128 + 60 * np.cos(turns[0] * x + turns[1] * y)
    noisy = clean + 5 * normal(clean.shape)
    result, found, _ = restore(noisy)
    assert (found.noise, found.noise_model) == (pytest.approx(5, 0.15), "white")
    assert gain(result, noisy, clean) > 3


@pytest.mark.parametrize("side", [12, 24, 40])
def test_a_small_picture_gets_a_fair_estimate_or_a_warning(side):
    for seed in range(4):
        _, found, said = restore(np.arange(side) + 10 * normal((side, side), seed))
        assert found.noise == pytest.approx(10, 0.35 if said else 0.1)


def test_clean_text_is_left_as_it_is_and_the_key_is_named():
    result, found, said = restore(text())
    np.testing.assert_array_equal(result, text())
    assert found.noise_model == "none"
    assert "restore.noise" in said


def test_coloured_noise_in_a_sound_is_removed():
    clean = syllables(32000)
    noisy = clean + 0.02 * lfilter([1], [1, -0.9], normal(32000))
    result, found, _ = restore(noisy)
    assert (found.noise, found.noise_model) == (
        pytest.approx(rms(noisy - clean), 0.2),
        "correlated",
    )
    assert gain(result, noisy, clean) > max(4, 2 + gain(restore(noisy, 0.012)[0], noisy, clean))


def test_a_nan_does_not_turn_denoising_off_in_silence():
    noisy = scene(64) + 20 * normal((64, 64))
    holed = noisy.copy()
    holed[3, 4] = np.nan
    result, found, said = restore(holed)
    assert (found.missing, found.noise) == (1, 0)
    assert "restore.noise_model=white" in said
    assert np.count_nonzero(result != noisy.astype(np.float32)) == 1
    result, found, said = restore(holed, noise_model="white")
    assert (found.noise, said) == (pytest.approx(20, 0.1), "")
    assert gain(result, noisy, scene(64)) > 5


@pytest.mark.parametrize("gap", [np.s_[2000:2064], np.s_[:40], np.s_[-300:], normal(4000) > 0.5])
def test_tones_go_on_through_a_gap(gap):
    clean = 3 + np.sin(0.21 * np.arange(4000)) + 0.5 * np.sin(0.83 * np.arange(4000))
    known = np.ones(4000, bool)
    known[gap] = False
    result, _, said = restore(clean, mask=known)
    np.testing.assert_array_equal(result[known], clean[known].astype(np.float32))
    assert (rms((result - clean)[gap]), said) == (pytest.approx(0, abs=0.03), "")


def test_a_long_gap_is_bridged_with_a_warning():
    sound = syllables()
    sound[5000:8000] = np.nan
    result, _, said = restore(sound, rate=16000)
    assert "3000 samples" in said
    assert np.abs(result).max() < 2 * np.nanmax(np.abs(sound))


def random_clean_signal(random):
    side = int(random.integers(24, 90))
    y, x = np.mgrid[:side, :side]
    time = np.arange(random.integers(600, 5000))
    u, v = random.uniform(0.1, 3, 2)
    field = gaussian_filter(random.normal(size=(side, side)), random.uniform(0.8, 4))
    period = random.integers(1, 12)
    signals = [
        scene(side),
        text()[:side, :side],
        128 + 80 * np.sin(u * x + v * y),
        128 + 40 * field / field.std(),
        200.0 * ((x // period + y // period) % 2),
        128 + 90 * np.sin(u * (x**2 + y**2) / (2 * side)),
        100 * np.sin(u * time) + 30 * np.sin(v * time),
        100 * np.sin(u * time**2 / (2 * len(time))),
        500 * syllables(len(time)),
        100 * np.sign(np.sin(u * time / 20)),
    ]
    return signals[random.integers(len(signals))]


@pytest.mark.parametrize("seed", [*range(40), 125, 186, 215, 336])
def test_no_result_is_worse_than_its_input_without_a_warning(seed):
    random = np.random.default_rng(seed)
    clean = random_clean_signal(random)
    noises = [0 * clean, random.normal(size=clean.shape)]
    if clean.ndim == 2:
        noises += [blurred_noise(clean.shape, seed), noises[1] * np.sqrt(np.abs(clean) / 100)]
    else:
        noises += [lfilter([0.4], [1, -0.9], noises[1])]
    noisy = (clean + random.choice([2, 8, 25]) * noises[random.integers(len(noises))]).round()
    result, _, said = restore(noisy)
    assert said or rms(result - clean) <= rms(noisy - clean) + 0.5


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_estimate_does_not_depend_on_the_units(scale):
    counts = 4.0 * np.random.default_rng(0).poisson(scene() / 4) + 0.25
    for noisy in counts, scene() + 8 * blurred_noise((128, 128)), syllables() + normal(16000) / 50:
        (plain, found, _), (scaled, found_scaled, _) = restore(noisy), restore(scale * noisy)
        assert found_scaled.noise == pytest.approx(scale * found.noise, 0.02)
        assert rms(scaled / scale - plain) < 0.2 * found.noise


def test_python_gives_what_the_tool_gives(tool):
    noisy = (syllables() + 0.02 * normal(16000)).astype(np.float32)
    soundfile.write("noisy.wav", noisy, 8000, "FLOAT")
    options = ["-j1", "-s", "restore={atoms: 32, steps: 4}", "--json"]
    done = subprocess.run(
        ["ac-restore", *options, "noisy.wav", "-o", "out.wav"], capture_output=True, check=True
    )
    kept = noisy.copy()
    result, found, _ = restore(noisy, rate=8000)
    np.testing.assert_array_equal(result, soundfile.read("out.wav", dtype="float32")[0])
    np.testing.assert_array_equal(noisy, kept)
    assert found.noise == pytest.approx(json.loads(done.stdout)["noise"])


def test_a_stack_shares_its_noise_even_if_a_page_is_blank():
    clean = np.stack([0 * scene(48), *(np.roll(scene(48), 5 * k, 1) for k in range(5))])
    noisy = clean + 15 * normal(clean.shape) * (clean > 0)
    result, found, _ = restore(noisy, axes="zyx")
    assert found.noise == pytest.approx(15, 0.1)
    assert not result[0].any()
    assert gain(result, noisy, clean) > 5
    turned = restore(noisy.transpose(1, 2, 0), axes="yxz")[0]
    np.testing.assert_array_equal(turned.transpose(2, 0, 1), result)


def test_a_mask_may_leave_out_the_channels():
    clean = np.dstack([scene(32)] * 3)
    known = np.random.default_rng(0).random((32, 32)) < 0.8
    result, found, _ = restore(clean * known[..., None], mask=255 * known)
    assert found.missing == 3 * np.count_nonzero(~known)
    assert rms(result - clean) < 8


@pytest.mark.parametrize(
    ("words", "noisy", "options"),
    [
        ("infinity", np.full((20, 20), np.inf), {}),
        ("empty", np.zeros((0, 20)), {}),
        ("restore.axes", np.zeros((500, 2)), {}),
        ("restore.noise", scene(20), {"noise": -1}),
        ("restore.noise_model", scene(20), {"noise_model": "pink"}),
        ("is for pictures", syllables(), {"noise_model": "poisson"}),
        ("mask has the shape", scene(20), {"mask": np.ones((3, 3))}),
        ("two values", scene(20), {"mask": scene(20)}),
        ("nothing to restore from", scene(20), {"mask": np.zeros((20, 20))}),
    ],
)
def test_bad_arguments_are_named(words, noisy, options):
    with pytest.raises(ValueError, match=words):
        aclsm.restore(noisy, **options)
