import torch
from kymatio.scattering1d.frontend.numpy_frontend import ScatteringNumPy1D
from kymatio.scattering1d.frontend.torch_frontend import ScatteringTorch1D

torch.set_grad_enabled(False)


def scattering(data):
    x = data["x"]
    settings = dict(J=int(data["J"]), shape=x.shape[-1], Q=int(data["Q"]))
    with_numpy, with_torch = ScatteringNumPy1D(**settings), ScatteringTorch1D(**settings)
    return {
        "Kymatio (NumPy)": lambda: with_numpy(x),
        "Kymatio (PyTorch)": lambda: with_torch(torch.from_numpy(x)).numpy(),
    }


def predict(data):
    """Standardise, scatter, take the log and time mean, and run a classifier of the given widths."""
    x = data["x"]
    widths = [int(width) for width in data["widths"]]
    layers = []
    for inputs, outputs in zip(widths[:-2], widths[1:-1]):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.BatchNorm1d(outputs), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(*widths[-2:])).eval()
    scaled = x.copy()

    def pipeline(scatter):
        def run():
            scaled[:] = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
            features = torch.log(torch.from_numpy(scatter()).float().abs() + 1e-6).mean(-1)
            return network(features.reshape(len(x), -1)).softmax(1).numpy()

        return run

    return {f"{name} + PyTorch": pipeline(scatter) for name, scatter in scattering({**data, "x": scaled}).items()}
