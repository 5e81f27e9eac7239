"""The version that the programs, the Python module and the package state."""

VERSION = "0.1.0"

# For local_defines.
VERSION_DEFINE = 'NP_VERSION=\\"%s\\"' % VERSION
