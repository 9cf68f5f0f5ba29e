import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

FADES = np.stack([np.hanning(128), np.hamming(128)])[:, None]


def network(data):
    """The extractor, identifier and output layer, with the library's weights."""

    def weight(name):
        return torch.tensor(data[name], dtype=torch.float32)

    def dense(name):
        layer = nn.Linear(*data[f"{name}_weight"].shape)
        layer.weight.data, layer.bias.data = weight(f"{name}_weight").T.contiguous(), weight(f"{name}_bias")
        return layer

    blocks, length = [], data["x"].shape[2]
    for i, stride in enumerate([1, 2, 2]):
        width, inputs, outputs = data[f"conv{i}_weight"].shape
        before = (width - stride) // 2
        convolution, norm = nn.Conv1d(inputs, outputs, width, stride, before if stride == 1 else 0, bias=False), nn.BatchNorm1d(outputs)
        convolution.weight.data = weight(f"conv{i}_weight").permute(2, 1, 0).contiguous()
        norm.weight.data, norm.bias.data, norm.running_mean, norm.running_var = (weight(f"norm{i}_{part}") for part in ["gain", "shift", "mean", "variance"])
        blocks += [nn.ConstantPad1d((before, width - stride - before), 0.0)] * (stride > 1) + [convolution, norm, nn.ReLU()]
        length //= stride
    identifier = dense("identifier")
    # The library flattens by sample and then channel.
    identifier.weight.data = identifier.weight.data.unflatten(1, (length, -1)).transpose(1, 2).flatten(1)
    return nn.Sequential(*blocks, nn.Flatten()), nn.Sequential(identifier, nn.LeakyReLU()), dense("output")


def normalised(records, data):
    rows = (records - records.mean(2, keepdims=True)) / data["scale"][:, None]
    return torch.from_numpy((rows / np.sqrt((rows**2).mean((1, 2), keepdims=True))).astype(np.float32))


def classify(data):
    model = nn.Sequential(*network(data), nn.Softmax(1)).eval().requires_grad_(False)
    frozen = torch.jit.freeze(torch.jit.trace(model, normalised(data["x"], data)))

    def runner(module):
        def run():
            with torch.inference_mode():
                return module(normalised(data["x"], data)).numpy()

        return run

    return {"PyTorch": runner(model), "TorchScript": runner(frozen)}


def measure(event):
    """The onset, the frames and their spectra, and two picks of each arrival."""
    signals = event - event[:, :24].mean(1, keepdims=True)
    size = np.abs(signals).max(0)
    onset = np.argmax(size >= size.max() / 5)
    padded = np.pad(signals, ((0, 0), (64, 256)))[:, onset : onset + 300]
    frame = padded[:, 39:295:2] / 4 + padded[:, 40:296:2] / 2 + padded[:, 41:297:2] / 4
    spectra = np.fft.rfft(frame * FADES)
    level = np.log((np.abs(spectra[1, :, 2:62]) ** 2).reshape(4, 15, 4).sum(2)).mean(0)
    early, counts = padded[:, :128], np.arange(1, 129)
    sides = np.stack([early, early[:, ::-1]])
    logs = counts * np.log(np.abs((sides**2).cumsum(2) / counts - (sides.cumsum(2) / counts) ** 2) + 1e-12)
    akaike = (logs[0] + logs[1, :, ::-1]).argmin(1)
    return spectra[0], level, akaike, (np.abs(early) >= 0.2 * np.abs(early).max(1, keepdims=True)).argmax(1)


def locate(data):
    """The same operations as the whole locator, on random tables of the same size."""
    bins, places = int(data["bins"]), int(data["places"])
    spectra, weighted, turns = torch.randn(bins, 2, 8), torch.randn(bins, 8, places), torch.randn(21, 2 * bins)
    precision, energy, penalty = torch.rand(bins, places), 1e3 + torch.rand(places), torch.rand(places)
    around, expected, cues = torch.rand(36, places), torch.rand(12, places), torch.rand(12, 1)

    def runner(believe):
        def run():
            measure(data["event"][0])
            overlap = (turns @ (spectra @ weighted).flatten(0, 1)).amax(0).relu()
            field = (spectra.square().sum((1, 2)) @ precision - overlap**2 / energy).abs().log() + penalty
            arrivals = ((cues - expected).square() * expected).sum(0).log1p()
            return ((torch.from_numpy(believe()) @ around).log() - field - arrivals).softmax(1).numpy()

        return run

    return {name: runner(believe) for name, believe in classify(data).items()}


def calibrate(data):
    source, target = normalised(data["source"], data), normalised(data["target"], data)
    scenes, steps = torch.arange(48).ge(32).float(), int(data["steps"])

    def run():
        extractor, identifier, output = network(data)
        discriminator = nn.Sequential(nn.Linear(identifier[0].in_features, 64), nn.LeakyReLU(), nn.Linear(64, 1))
        optimiser = torch.optim.AdamW(nn.ModuleList([extractor, identifier, output, discriminator]).parameters(), 4e-3, fused=True)
        for _ in range(steps):
            old, new = torch.randint(len(source), (32,)), torch.randint(len(target), (16,))
            rows = torch.cat([source[old], target[new]])
            features = extractor(rows * (0.35 * (torch.rand(48, 4, 1) - 0.5)).exp() + torch.rand_like(rows) - 0.5)
            latent = identifier(features)
            losses = F.cross_entropy(output(latent), torch.cat([old, new]) % 36, reduction="none")
            domain = F.binary_cross_entropy_with_logits(discriminator(1.03 * features.detach() - 0.03 * features)[:, 0], scenes)
            alignment = 1 - F.cosine_similarity(latent[:16], latent[32:]).mean()
            loss = losses[:32].mean() + 2 * losses[32:].mean() + 2 * domain + 0.3 * alignment
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        return loss.item()

    return {"PyTorch": run}
