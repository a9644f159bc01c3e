"""The kinds of test that a benchmark can give its examples, one in each module."""
