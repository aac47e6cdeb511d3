"""The package version, which signatures carry."""

__version__ = "0.1.0"
