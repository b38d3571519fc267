"""Frozen with the bundle's own modules, this stands in for `python SCRIPT ...`."""

import multiprocessing
import runpy
import sys

multiprocessing.freeze_support()
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
