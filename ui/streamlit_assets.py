"""What the site's own documents need from Streamlit's front end. It does not import Streamlit.

These are Streamlit's internals, so each has a test that fails if a release changes them.
"""

import functools
import importlib.metadata
import re
from pathlib import Path

from xwins.ui.markup import Html

DIRECTORY = Path(str(importlib.metadata.distribution("streamlit").locate_file("streamlit/static")))
# The parts of Streamlit's page that the files in ui/static select as `:--name`.
SELECTORS = frozendict(
    app=".stApp",
    header='[data-testid="stHeader"]',
    main='[data-testid="stMain"]',
    content='#root [data-testid="stMainBlockContainer"]',
    stack='[data-testid="stVerticalBlock"]',
    row='[data-testid="stHorizontalBlock"]',
    column='[data-testid="stColumn"]',
    slot='[data-testid="stElementContainer"]',
    skeleton='[data-testid="stSkeleton"]',
    menu='[data-testid="stPopoverBody"]',
    tag='[data-testid="stMultiSelect"] [data-tag]',
    date='[data-testid="stDateInput"]',
)


def substitute_selectors(source: str) -> str:
    return re.sub(r":--(\w+)", lambda match: SELECTORS[match[1]], source)


@functools.cache
def list_files(pattern: str) -> list[str]:
    """Return the URL paths of Streamlit's files that match the glob `pattern` under `static/`."""
    return sorted(
        path.relative_to(DIRECTORY).as_posix() for path in DIRECTORY.glob(f"static/{pattern}")
    )


@functools.cache
def render_head_tags() -> Html:
    """Return the scripts and styles of Streamlit's index.html."""
    index = (DIRECTORY / "index.html").read_text("utf-8")
    tags = re.findall(
        r'<script type="module".*?</script>|<link rel="(?:stylesheet|modulepreload)".*?>', index
    )
    # Streamlit would request the chart library only once a chart had arrived.
    tags += [
        f'<link rel="modulepreload" href="./{path}">' for path in list_files("js/PlotlyChart.*.js")
    ]
    # The static page is already readable, so its first paint need not wait for the app's styles.
    deferred = '<link media="print" onload="media=\'all\'" rel="stylesheet"'
    return Html("".join(tags).replace('<link rel="stylesheet"', deferred))


@functools.cache
def render_font_face() -> Html:
    (path,) = list_files("media/SourceSansVF-Upright.*")
    return Html(
        '@font-face{font-family:"Source Sans";font-weight:100 900;font-display:swap;'
        f"src:url(./{path})}}"
    )
