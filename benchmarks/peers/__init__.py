"""newsfilterd beside rss2email, newsboat and bogofilter, and beside itself at a tenth the size."""
