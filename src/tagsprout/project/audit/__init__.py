"""`audit`: likely errors and inconsistencies in a tagged corpus."""

from tagsprout.project.audit.checking import Audit, Finding, audit

__all__ = ["Audit", "Finding", "audit"]
