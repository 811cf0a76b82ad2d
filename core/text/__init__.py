"""Sentences that describe analysis results, for pages, link previews and notes."""
