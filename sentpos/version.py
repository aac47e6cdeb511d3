"""The package version, which signatures carry."""

__version__ = "0.2.0"
