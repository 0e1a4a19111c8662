from setuptools import Extension, setup

import kmeans_c

module = Extension("tiers", ["tiers.c"], include_dirs=[kmeans_c.get_include()])
setup(name="tiers", ext_modules=[module])
