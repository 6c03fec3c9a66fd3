"""A module for each published data set, whose compare() repeats the launch behind one row."""
