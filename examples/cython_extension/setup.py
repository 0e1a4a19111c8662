from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

import kmeans_c

module = Extension("palette", ["palette.pyx"], include_dirs=[kmeans_c.get_include()])
# Cython finds installed packages by itself; this also serves an editable install.
packages = str(Path(kmeans_c.__file__).parent.parent)
setup(name="palette", ext_modules=cythonize([module], include_path=[packages]))
