"""Each script writes one file of fitted constants. Run it as `python -m scripts.NAME`."""

from xwins.core.environment import configure_libraries

configure_libraries()
