import os

import numpy as np
from scipy import interpolate, io, signal


def frf(data):
    force, response = data["force"], data["response"]
    settings = dict(fs=1666, nperseg=8192)

    def with_scipy():
        xy = signal.csd(force, response, **settings)[1]
        xx, yy = (signal.welch(x, **settings)[1] for x in (force, response))
        return np.stack([(xy / xx).real, abs(xy) ** 2 / xx / yy])

    def with_shared_transforms():
        x, y = (signal.spectrogram(s, window="hann", noverlap=4096, mode="complex", **settings)[2] for s in (force, response))
        xy, xx, yy = (x.conj() * y).mean(1), (abs(x) ** 2).mean(1), (abs(y) ** 2).mean(1)
        return np.stack([(xy / xx).real, abs(xy) ** 2 / xx / yy])

    return {"SciPy csd, welch": with_scipy, "SciPy spectrogram": with_shared_transforms}


def filtfilt(data):
    x, taps = data["x"], data["taps"]

    def by_fft():
        n = len(taps) - 1
        padded = np.concatenate([2 * x[0] - x[n:0:-1], x, 2 * x[-1] - x[-2 : -n - 2 : -1]])
        return signal.oaconvolve(signal.oaconvolve(padded, taps, "valid"), taps[::-1], "valid")

    return {"SciPy filtfilt": lambda: signal.filtfilt(taps, 1, x), "SciPy oaconvolve": by_fft}


def hilbert(data):
    return {"SciPy": lambda: abs(signal.hilbert(data["x"]))}


def welch(data):
    return {"SciPy": lambda: signal.welch(data["x"], 1, nperseg=int(data["segment"]))[1]}


def stretching(data):
    """A grid of 101 stretches, built once for all the signals, and a parabola through the best three."""
    reference, current = data["reference"], np.atleast_2d(data["current"])
    grid = np.linspace(-0.03, 0.03, 101)
    time = np.arange(len(reference))
    kept = int((len(time) - 1) * 0.97) + 1

    def search(resample):
        bank = resample(time[:kept] / (1 + grid[:, None]))
        bank -= bank.mean(1, keepdims=True)
        curves = current[:, :kept] @ bank.T / np.linalg.norm(bank, axis=1)
        best = curves.argmax(1).clip(1, 99)
        a, b, c = (curves[np.arange(len(best)), best + k] for k in (-1, 0, 1))
        return -(grid[best] + (grid[1] - grid[0]) * (a - c) / (2 * (a - 2 * b + c)))

    return {
        "NumPy interp": lambda: search(lambda at: np.interp(at, time, reference)),
        "SciPy CubicSpline": lambda: search(interpolate.CubicSpline(time, reference)),
    }


def dtw(data):
    import numba

    @numba.njit
    def distance(x, y, band):
        last, row = np.full(len(y) + 1, np.inf), np.full(len(y) + 1, np.inf)
        last[0] = 0
        for i in range(len(x)):
            first = max(0, i - band)
            row[first] = np.inf
            for j in range(first, min(len(y), i + band + 1)):
                row[j + 1] = (x[i] - y[j]) ** 2 + min(last[j], last[j + 1], row[j])
            last, row = row, last
        return np.sqrt(last[-1])

    return {"Numba": lambda: [distance(data["x"], data["y"], int(data["band"]))]}


def read(data):
    path = os.environ["SHM_BENCH_FILE"]
    if data["mat"]:
        return {"SciPy loadmat": lambda: io.loadmat(path)["data"]}
    return {"NumPy loadtxt": lambda: np.loadtxt(path, delimiter=",", skiprows=1)}
