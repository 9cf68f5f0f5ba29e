import numpy as np


def product(data):
    a, b = data["x"], data["x"].copy()
    return {"NumPy": lambda: a @ b.T}


def copy(data):
    return {"NumPy": data["x"].copy}


def exp(data):
    return {"NumPy": lambda: np.exp(data["x"])}


def sort(data):
    return {"NumPy": lambda: np.sort(data["x"])}
