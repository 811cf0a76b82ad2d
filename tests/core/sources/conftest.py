from tests.core.sources.fixtures import advance_time, preseason, web

__all__ = ["advance_time", "preseason", "web"]
