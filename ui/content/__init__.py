"""Page content as data: the block types that pages return, and helpers that build them."""
