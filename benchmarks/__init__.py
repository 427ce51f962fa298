"""Measurements for docs/performance.md."""
