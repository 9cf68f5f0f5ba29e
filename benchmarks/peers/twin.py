import numpy as np
import torch
from scipy import signal
from torch import nn
from torch.nn import functional as F


def cde_train(data):
    """Each half of `simulated` and `measured` is one class. A product of spectra is a sum of logs."""
    pool = np.concatenate([data["measured"], data["simulated"]])[:, 0]
    real, model_count = len(data["measured"]) // 2, len(data["simulated"]) // 2
    sizes = np.array([real, real, model_count, model_count])
    starts = np.cumsum(sizes) - sizes
    hybrids, batch = int(data["hybrids"]), int(data["batch"])

    def run(fused):
        random = np.random.default_rng(0)
        model = nn.Sequential(
            nn.Linear(141, 128), nn.ReLU(), nn.Linear(128, 32), nn.ReLU(), nn.Linear(32, 16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 1)
        )
        optimiser = torch.optim.Adam(model.parameters(), 2e-3, fused=fused)
        kinds = random.choice(4, hybrids, p=[0.25, 0.05, 0.25, 0.45])
        rows, partners = starts[kinds] + random.integers(sizes[kinds]), random.integers(real, size=hybrids)
        labels = torch.from_numpy((kinds % 2).astype(np.float32))
        for first in range(0, hybrids, batch):
            part = slice(first, first + batch)
            optimiser.zero_grad()
            logits = model(torch.from_numpy(pool[rows[part]] + pool[partners[part]]))
            loss = F.binary_cross_entropy_with_logits(logits[:, 0], labels[part])
            loss.backward()
            optimiser.step()
        return loss.item()

    return {"NumPy and PyTorch": lambda: run(False), "NumPy and PyTorch, fused Adam": lambda: run(True)}


def stream(data):
    """Windows, sensor checks, spectra and a network for each channel, all vectorised over the channels."""
    second, chunk = data["second"][0], int(data["chunk"])
    channels, rate = second.shape
    band = slice(int(data["low"]), int(data["high"]) + 1)
    widths = [3 * int(data["bins"]), 64, 32, 16, 1]
    layers = [(torch.randn(channels, 1, b), torch.randn(channels, a, b) / a**0.5) for a, b in zip(widths, widths[1:])]

    def decide(window):
        repeats = (np.diff(window) == 0).sum(1) > rate / 10
        clipped = sum((window == extreme(1, keepdims=True)).sum(1) for extreme in (window.max, window.min)) > rate / 100
        power = signal.periodogram(window, rate, "hann", detrend="linear")[1][:, band]
        logs = 0.5 * np.log(power)
        white = np.exp(2 * logs.mean(1)) > 0.4 * power.mean(1)
        sound = np.isfinite(window).all(1) & ~(repeats | clipped | white)
        logs -= logs.mean(1, keepdims=True)
        ratios = np.pad(np.diff(logs, axis=0) * (sound[1:] & sound[:-1])[:, None], ((1, 1), (0, 0)))
        x = torch.from_numpy(np.hstack([logs, ratios[:-1], ratios[1:]])).float()[:, None]
        for bias, weight in layers:
            logits = torch.baddbmm(bias, x, weight)
            x = logits.relu()
        return sound & (logits.numpy().ravel() > 0)

    def run():
        window, streak = np.empty(second.shape), np.zeros(channels)
        for _ in range(int(data["seconds"])):
            for first in range(0, rate, chunk):
                window[:, first : first + chunk] = second[:, first : first + chunk]
            streak = (streak + 1) * decide(window)
        return streak >= 3

    return {"SciPy and PyTorch": run}
