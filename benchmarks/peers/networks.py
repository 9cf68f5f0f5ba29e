import torch
from torch import nn
from torch.nn import functional as F


def training(build):
    """`build` returns a model and a function that gives its loss on one batch."""

    model, loss_of = build()
    optimiser = torch.optim.Adam(model.parameters(), 1e-4)

    def run():
        optimiser.zero_grad()
        loss = loss_of()
        loss.backward()
        optimiser.step()
        return loss.item()

    return {"PyTorch": run}


def cnn(data):
    x, labels = torch.randn(64, 4, 512), torch.arange(64) % 36

    def block(inputs, outputs, width):
        return [nn.Conv1d(inputs, outputs, width, padding=width // 2, bias=False), nn.BatchNorm1d(outputs), nn.ReLU()]

    def build():
        model = nn.Sequential(*block(4, 32, 7), *block(32, 64, 5), *block(64, 32, 3), nn.Flatten(), nn.Linear(512 * 32, 36))
        return model, lambda: F.cross_entropy(model(x), labels)

    return training(build)


def vae(data):
    x = torch.randn(32, 3, 1000)

    def down(inputs, outputs, width):
        return [nn.Conv1d(inputs, outputs, width, 2, width // 2, bias=False), nn.BatchNorm1d(outputs), nn.GELU()]

    def up(inputs, outputs):
        return [nn.ConvTranspose1d(inputs, outputs, 5, 2, 2, 1, bias=False), nn.BatchNorm1d(outputs), nn.GELU()]

    def log_spectrum(signals):
        return (torch.fft.rfft(signals).abs() + 1e-3).log()

    def build():
        encoder = nn.Sequential(*down(3, 32, 7), *down(32, 64, 5), *down(64, 128, 5), nn.Flatten(), nn.Linear(16000, 128))
        decoder = nn.Sequential(
            nn.Linear(64, 16000), nn.Unflatten(1, (128, 125)), *up(128, 64), *up(64, 32), nn.ConvTranspose1d(32, 3, 7, 2, 3, 1)
        )

        def loss():
            mean, log_variance = encoder(x).chunk(2, 1)
            rebuilt = decoder(mean + torch.randn_like(mean) * (0.5 * log_variance).exp())
            divergence = 0.5 * (mean**2 + log_variance.exp() - log_variance - 1).mean()
            return F.mse_loss(rebuilt, x) + F.mse_loss(log_spectrum(rebuilt), log_spectrum(x)) + divergence

        return nn.ModuleList([encoder, decoder]), loss

    return training(build)
