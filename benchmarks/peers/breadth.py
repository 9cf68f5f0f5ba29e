import subprocess
import sys

import numpy as np
from scipy import fft as fourier
from scipy import ndimage, signal


def peer(name, work):
    return lambda data: {name: lambda: work(data.get("x"), data)}


rfft = peer("SciPy", lambda x, _: fourier.rfft(x).real)
fft = peer("SciPy", lambda x, _: fourier.fft(x).real)
envelope = peer("SciPy", lambda x, _: abs(signal.hilbert(x)))
detrend = peer("SciPy", lambda x, _: signal.detrend(x))
applyFilter = peer("SciPy", lambda x, data: signal.sosfilt(data["sections"].reshape(-1, 6), x))
filtfilt = peer("SciPy", lambda x, data: signal.sosfiltfilt(data["sections"].reshape(-1, 6), x))
gaussianSmooth = peer("SciPy", lambda x, _: ndimage.gaussian_filter1d(x, 6))
resample = peer("SciPy", lambda x, _: signal.resample(x, 2 * x.shape[1], axis=1))
resamplePoly = peer("SciPy", lambda x, _: signal.resample_poly(x, 3, 2, axis=1))
decimate = peer("SciPy", lambda x, _: signal.decimate(x, 5, ftype="fir"))
stft = peer("SciPy", lambda x, _: signal.stft(x, 1000)[2].real)
coherence = peer("SciPy", lambda x, _: signal.coherence(x, x[:, ::-1], 1000)[1])
crossSpectrum = peer("SciPy", lambda x, _: signal.csd(x, x[:, ::-1], 1000)[1].real)
correlate = peer("SciPy", lambda x, data: signal.oaconvolve(x, data["taps"][None, ::-1], axes=1))
irfft = peer("SciPy", lambda x, _: fourier.irfft(x + 1j * x))
RESONATOR = signal.butter(1, [78, 82], "band", fs=1000, output="sos")
butterworth = peer("SciPy", lambda _, data: signal.butter(data["order"].item(), [50, 200], "band", fs=1000, output="sos"))
firwin = peer("SciPy", lambda _, data: signal.firwin(int(data["taps"].item()), 100, fs=1000))
getWindow = peer("SciPy", lambda _, data: signal.get_window("hann", int(data["length"].item())))
filterResponse = peer("SciPy", lambda _, data: signal.sosfreqz(RESONATOR, np.arange(data["taps"].item()), fs=1000)[1].real)
findPeaks = peer("SciPy", lambda x, _: sum(len(signal.find_peaks(row, prominence=3, width=0)[0]) for row in x))


def convolve(data):
    x, taps = data["x"], data["taps"]
    return {"SciPy": lambda: signal.oaconvolve(x, taps[None], axes=1), "NumPy": lambda: [np.convolve(row, taps) for row in x]}


def waveletDecompose(data):
    import pywt

    return {"PyWavelets": lambda: pywt.wavedec(data["x"], "db4", level=4)[0]}


def waveletReconstruct(data):
    import pywt

    return {"PyWavelets": lambda: pywt.waverec([data["x"], data["x"]], "db4")}


def classify(data):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.metrics import f1_score

    def run():
        model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(data["x"], data["labels"])
        return f1_score(data["labels"], model.predict(data["x"]), average="macro")

    return {"scikit-learn": run}


def start(_):
    program = "import numpy, scipy.signal; abs(scipy.signal.hilbert(numpy.zeros(1000)))"
    return {"SciPy": lambda: subprocess.call([sys.executable, "-c", program])}
