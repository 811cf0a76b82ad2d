"""Questions over every team-season: postseason outcomes, searches and rankings."""
