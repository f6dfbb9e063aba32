import numpy as np
import pytest
import pywt
from scipy import fft, signal, stats

from setpoint.data.signal_columns import feature_names
from setpoint.signals import signal_features
from setpoint.signals.chatter import check_chatter, natural_frequencies
from setpoint.signals.health import channel_fault
from setpoint.signals.trimming import steady_part
from setpoint.signals.wavelets import PAPER_WAVELETS, bands, lowest_band

RATE = 5000


def force(size, seed=0):
    t = np.arange(size) / RATE
    return 40 + 60 * np.sin(2 * np.pi * 47.7 * t) ** 3 + np.random.default_rng(seed).normal(0, 8, size)


def packet(x, wavelet, level, band):
    node = pywt.WaveletPacket(x, wavelet, maxlevel=level).get_level(level, "freq")[band]
    tree = pywt.WaveletPacket(x, wavelet, maxlevel=level)
    for other in tree.get_level(level):
        other.data = other.data * (other.path == node.path)
    return tree.reconstruct(update=False)[: len(x)]


def in_time(x):
    n, s = len(x), x.std(ddof=1)
    moments = [stats.moment(x, k) * n / (n - 1) / s**k for k in (3, 4)]
    return [x.mean(), abs(x).max(), abs(x).min(), np.ptp(abs(x)), s**2, *moments, np.mean(x**2)]


@pytest.mark.parametrize("size", [5000, 3375, 20_011])
def test_the_22_features_equal_scipys_and_pywavelets(size):
    x = force(size)
    f, p = signal.periodogram(x, RATE, nfft=fft.next_fast_len(size, real=True))
    bandwidth = np.sqrt(np.average((f - np.average(f, weights=p)) ** 2, weights=p))
    of_power = [p.max(), p.mean(), p.var(ddof=1), bandwidth, np.sum(p**2), np.average(f**2, weights=p)]
    expected = [*in_time(x), *of_power, *in_time(packet(x, "db3", 4, 0))]
    np.testing.assert_allclose(signal_features(x, RATE), expected, rtol=1e-8)
    assert len(feature_names(4, False)) == 22


@pytest.mark.parametrize("wavelet", [*PAPER_WAVELETS, "haar"])
@pytest.mark.parametrize(("level", "size"), [(1, 4001), (3, 700), (4, 30_007), (6, 120_000)])
def test_the_lowest_band_of_every_wavelet_equals_pywavelets(wavelet, level, size):
    x = force(size)
    first, *details = pywt.wavedec(x, wavelet, level=level)
    expected = pywt.waverec([first, *(0 * detail for detail in details)], wavelet)[:size]
    np.testing.assert_allclose(lowest_band(x, wavelet, level), expected, atol=1e-9)


def test_bands_come_in_order_of_frequency_and_their_energies_on_request():
    x = force(2001) + 300 * np.sin(2 * np.pi * 1720 * np.arange(2001) / RATE)
    found = bands(x, "sym8", 3)
    np.testing.assert_allclose(found, [packet(x, "sym8", 3, band) for band in range(8)], atol=1e-9)
    features = dict(zip(feature_names(3, True), signal_features(x, RATE, "sym8", 3, band_energies=True), strict=True))
    assert max(range(2, 9), key=lambda k: features[f"band{k}_energy"]) == 1 + 1720 // (2500 / 8)


def test_faults_are_told_from_coarse_and_rectified_signals():
    x = force(5000)
    assert [channel_fault(v) for v in (x, x.round(-1), np.maximum(x - 50, 0), np.sin(np.arange(5000.0)).round(2))] == [
        None
    ] * 4
    faulty = np.minimum(x, 95), 0 * x + 3, np.append(x, np.nan), np.append(x, 1e34)
    assert [channel_fault(v) for v in faulty] == ["clipped", "flat", "corrupt", "corrupt"]


@pytest.mark.parametrize(("code", "scale", "fault"), [(-9999, 1, "corrupt"), (9999.9, 1, "corrupt"), (999, 8, None)])
def test_a_code_for_a_missed_sample_is_a_gap_only_far_from_the_signal(code, scale, fault):
    x = scale * np.random.default_rng(0).normal(80, 10, 5000)
    x[[7, 900]] = code
    assert channel_fault(x) == fault


@pytest.mark.parametrize("ends", [(2000, 8000), (3000, 10_000), (0, 7000), (0, 10_000)])
def test_entry_and_exit_are_trimmed_and_a_steady_cut_is_not(ends):
    start, stop = ends
    engaged = np.interp(np.arange(10_000), [start - 600, start, stop, stop + 600], [0, 1, 1, 0])
    samples = np.array([force(10_000, k) * engaged + np.random.default_rng(9).normal(5, 2, 10_000) for k in range(2)])
    kept = steady_part(samples)
    assert start <= kept.start <= start + 600 * bool(start) and stop - 600 * (stop < 10_000) <= kept.stop <= stop


def milling(extra_frequency, amplitude, spindle=23.87):
    t = np.arange(3 * RATE) / RATE
    x = sum(100 / k * np.sin(2 * np.pi * k * spindle * t + k) for k in range(1, 95))
    return (x + amplitude * np.sin(2 * np.pi * extra_frequency * t) + np.random.default_rng(0).normal(0, 10, len(t)))[
        None
    ]


def test_chatter_is_a_peak_near_the_natural_frequency_that_is_no_harmonic():
    found = check_chatter(milling(2017, 40), RATE, 23.87, [2000])
    assert found.is_chatter and found.frequency == pytest.approx(2017, abs=0.5) and found.share > 0.08
    for frequency, amplitude in ((2017, 0), (84 * 23.87, 80), (1110, 80)):
        assert not check_chatter(milling(frequency, amplitude), RATE, 23.87, [2000]).is_chatter


def test_a_spindle_that_slips_does_not_pass_for_chatter():
    found = check_chatter(milling(84 * 23.75, 80, 23.75), RATE, 23.87, [2000])
    assert not found.is_chatter and found.spindle == pytest.approx(23.75, abs=0.005)


def test_a_hammer_test_gives_the_natural_frequencies():
    t = np.arange(8192) / 20_000
    hit = np.exp(-(((t - 0.01) / 8e-5) ** 2))
    ring = sum(np.exp(-0.02 * 2 * np.pi * f * t) * np.sin(2 * np.pi * f * t) * f / 900 for f in (900, 2000))
    response = np.convolve(hit, ring)[:8192] + np.random.default_rng(0).normal(0, 0.01, 8192)
    np.testing.assert_allclose(natural_frequencies(np.array([hit, response]), 20_000, 0), [900, 2000], rtol=0.01)
    assert not len(natural_frequencies(np.random.default_rng(0).normal(size=(1, 8192)), 20_000, None))
