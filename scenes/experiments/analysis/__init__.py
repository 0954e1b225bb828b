"""From rows of results to means, intervals, tests, rankings and tables. Nothing here simulates."""
