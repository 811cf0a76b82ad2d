"""One folder a page: `page.show(view)`, and the sections and charts that only it uses."""
