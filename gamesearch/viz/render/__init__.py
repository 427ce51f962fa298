"""Renderers, which only draw: matplotlib for paper, and SVG with one script for the browser."""
