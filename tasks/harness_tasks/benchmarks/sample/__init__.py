"""The small data set that ships with the package, for the demo and the tests."""
