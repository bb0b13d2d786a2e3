"""The report: one self-contained page about a tagged text."""

from tagsprout.project.report.page import render_report

__all__ = ["render_report"]
