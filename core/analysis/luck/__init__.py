"""Expected wins, and decompositions of luck: actual wins minus expected wins."""
