"""Shares arrays with teff through DLPack and ctypes. Usage: share.py LIBSMOOTH [numpy|cupy]"""

import ctypes
import importlib
import os
import sys

if not 2 <= len(sys.argv) <= 3:
    sys.exit(__doc__)
teff = ctypes.CDLL(os.path.abspath(sys.argv[1]))
xp = importlib.import_module(sys.argv[2] if len(sys.argv) > 2 else "numpy")

teff.smooth.argtypes = [ctypes.c_void_p]
teff.smooth.restype = ctypes.c_void_p
python = ctypes.pythonapi
python.PyCapsule_GetPointer.argtypes = [ctypes.py_object, ctypes.c_char_p]
python.PyCapsule_GetPointer.restype = ctypes.c_void_p
python.PyCapsule_SetName.argtypes = [ctypes.py_object, ctypes.c_char_p]
python.PyCapsule_New.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p]
python.PyCapsule_New.restype = ctypes.py_object
FRESH, USED = b"dltensor", b"used_dltensor"  # a capsule keeps only a pointer to its name


def take(array):
    """The array's DLManagedTensor, which the caller then owns."""
    capsule = array.__dlpack__()
    tensor = python.PyCapsule_GetPointer(capsule, FRESH)
    python.PyCapsule_SetName(capsule, USED)
    return tensor


class Given:
    """A DLManagedTensor, for one call of from_dlpack."""

    def __init__(self, tensor, device):
        self.tensor, self.device = tensor, device

    def __dlpack__(self, **_):
        return python.PyCapsule_New(self.tensor, FRESH, None)

    def __dlpack_device__(self):
        return self.device


teff.teff_init(None, None)
a = xp.sin(xp.arange(600.0 * 800).reshape(600, 800))[::2].T
b = xp.from_dlpack(Given(teff.smooth(take(a)), a.__dlpack_device__()))
expected = (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) / 4
verified = bool(xp.allclose(b[1:-1, 1:-1], expected))
print(f"{xp.__name__} array of {a.shape}, smoothed by teff:", "verified" if verified else "WRONG")
del b
teff.teff_finalize()
sys.exit(not verified)
