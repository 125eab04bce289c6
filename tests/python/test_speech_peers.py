"""Filter banks and archives against kaldi-native-fbank and kaldi_io."""

import kaldi_io
import kaldi_native_fbank
import numpy as np
import pytest
import soundfile


@pytest.mark.parametrize("container, rate", [("WAV", 16000), ("FLAC", 8000), ("NIST", 16000)])
def test_filter_banks_match_kaldi(tool, container, rate):
    time = np.arange(rate // 2)
    noise = np.random.default_rng(0).normal(300, 500, len(time))
    samples = (noise + 6000 * np.sin(time**2 / 9000)).astype(np.int16)
    soundfile.write("speech", samples, rate, format=container)
    tool("ac-fbank", "speech", "-o", "out.ark", fbank__sample_rate=rate)

    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.frame_opts.samp_freq = 0, rate
    options.mel_opts.num_bins = 40
    peer = kaldi_native_fbank.OnlineFbank(options)
    peer.accept_waveform(rate, samples.tolist())
    expected = np.array([peer.get_frame(i) for i in range(peer.num_frames_ready)])
    assert np.abs(dict(kaldi_io.read_mat_ark("out.ark"))["speech"] - expected).max() < 2e-3


def test_likelihoods_are_posteriors_over_priors(tool):
    random = np.random.default_rng(1)
    states = random.choice([0, 1, 2, 10], (6, 30), p=[0.5, 0.25, 0.15, 0.1]).astype(np.int32)
    with open("feats.ark", "wb") as features, open("ali.ark", "wb") as alignments:
        for number, labels in enumerate(states):
            kaldi_io.write_mat(features, random.normal(size=(30, 5)), f"u{number}")
            kaldi_io.write_vec_int(alignments, labels, f"u{number}")
    tool("ac-mlp-train", "feats.ark", "--labels", "ali.ark", "-o", "mlp", train__validation=0)
    outputs = []
    for output in ("log_posteriors", "log_likelihoods"):
        tool("ac-encode", "-m", "mlp", "feats.ark", "-o", "out.ark", encode__output=output)
        outputs.append(dict(kaldi_io.read_mat_ark("out.ark"))["u3"])
    # Column j belongs to state j, as Kaldi's decoder expects, even if some states never occur.
    seen = [0, 1, 2, 10]
    priors = np.bincount(states.ravel())[seen] / states.size
    assert outputs[0].shape == (30, 11)
    assert np.allclose(np.exp(outputs[0] - outputs[1])[:, seen], priors, rtol=1e-4)
    assert outputs[1][:, 3:10].max() < -1000
