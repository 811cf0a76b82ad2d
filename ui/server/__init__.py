"""The HTTP side of the dashboard: documents, embeds, the API, static files and the limiter."""

# Imported once, by the process that workers fork from. The pages import these libraries lazily.
WORKER_MODULES = (
    *("xwins.pages.site", "xwins.ui.renderers.documents", "xwins.ui.renderers.pages"),
    *("filelock", "plotly.utils", "pyarrow.parquet", "scipy.special"),
)
