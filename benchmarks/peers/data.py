"""Peers of the `data` benchmark. As a script, `data.py FILE LENGTH` writes its HDF5 input."""

import hashlib
import io
import os
import pickle
import sys
from importlib import import_module

import numpy as np

FILE = os.environ.get("SHM_BENCH_FILE")
NAMES = {"numpy": "NumPy", "scipy": "SciPy", "sklearn": "scikit-learn"}


def peer(module, work):
    """Imports only what one case needs, as each case starts its own Python."""

    def prepare(data):
        library, package = import_module(module), module.split(".")[0]
        return {NAMES.get(package, package): lambda: work(library, data.get("x"), data)}

    return prepare


def plot(draw, panels=1):
    def work(library, x, data):
        figure = library.Figure(figsize=(5.4, 4))
        draw(figure.subplots(panels), x, data)
        figure.savefig(io.StringIO(), format="svg")
        return 0

    return peer("matplotlib.figure", work)


def windows(_, x, __):
    return np.lib.stride_tricks.sliding_window_view(x, 256, axis=1)[:, ::128].swapaxes(0, 1).copy().ravel()


def round_trip(library, x, _):
    stored = library.dumps(x)
    written, checked = (hashlib.sha256(stored).digest() for _ in range(2))
    return pickle.loads(stored) if written == checked else None


def hdf5(library, *_):
    with library.File(FILE) as file:
        return file["x"][:]


def folds(library, x, data):
    return len(list(library.StratifiedGroupKFold(5).split(x, data["classes"], data["recording"])))


def conditions(library, *_):
    table = library.read_csv(FILE, parse_dates=["time"]).groupby("time").mean()
    return table.index.as_unit("s").asi8


standardDeviation = peer("numpy", lambda m, x, _: m.std(x[0]))
quantile = peer("numpy", lambda m, x, _: m.quantile(x[0], 0.9))
correlation = peer("numpy", lambda m, x, _: m.corrcoef(x)[0, 1])
windowRecords = peer("numpy", windows)

macroF1 = peer("sklearn.metrics", lambda m, _, d: m.f1_score(d["classes"], d["predicted"], average="macro"))
standardise = peer("numpy", lambda _, x, __: (x - x.mean(0)) / x.std(0))
softmaxRows = peer("scipy.special", lambda m, x, _: m.softmax(x, axis=1))
spearman = peer("scipy.stats", lambda m, x, _: m.spearmanr(x[:, 0], x[:, 1])[0])
principalPlane = peer("sklearn.decomposition", lambda m, x, _: [p := m.PCA(2), p.fit_transform(x)][0].explained_variance_ratio_)
splitStratified = peer("sklearn.model_selection", lambda m, x, d: m.train_test_split(np.arange(len(x)), test_size=0.3, stratify=d["classes"])[1])
foldsByRecording = peer("sklearn.model_selection", folds)

silhouette = peer("sklearn.metrics", lambda m, x, d: m.silhouette_score(x, d["classes"]))
trustworthiness = peer("sklearn.manifold", lambda m, x, d: m.trustworthiness(x, d["map"].reshape(-1, 2)))
rankFeatures = peer("sklearn.feature_selection", lambda m, x, d: m.mutual_info_classif(x, d["classes"].astype(int)).max())

waveformPlot = plot(lambda axes, x, _: [panel.plot(row) for panel, row in zip(axes, x)], panels=2)
heatmapPlot = plot(lambda axes, x, _: axes.figure.colorbar(axes.imshow(x, aspect="auto")))
scatterPlot = plot(lambda axes, _, d: axes.scatter(*d["map"].reshape(-1, 2).T, c=d["classes"]))

encodeNpz = peer("numpy", lambda m, x, _: m.savez(io.BytesIO(), x=x))
encodeMat = peer("scipy.io", lambda m, x, _: m.savemat(io.BytesIO(), {"x": x}, do_compression=True))
encodeCsv = peer("pandas", lambda m, x, _: len(m.DataFrame({"time": np.arange(len(x)) / 1000, "x": x}).to_csv(index=False)))
modelRoundTrip = peer("pickle", round_trip)
read_npy = peer("numpy", lambda m, *_: m.load(FILE))
read_npz = peer("numpy", lambda m, *_: m.load(FILE)["x"])
read_wav = peer("scipy.io.wavfile", lambda m, *_: m.read(FILE)[1])
read_hdf5 = peer("h5py", hdf5)
parseConditions = peer("pandas", conditions)

if __name__ == "__main__":
    with import_module("h5py").File(sys.argv[1], "w") as file:
        file["x"] = np.random.default_rng(0).normal(size=int(sys.argv[2]))
